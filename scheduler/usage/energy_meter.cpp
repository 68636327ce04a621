#include "scheduler/usage/energy_meter.hpp"

#include <algorithm>
#include <utility>

namespace blomers::service {

void EnergyMeter::sample() {
  sharers_.clear();
  for (const auto& [id, attempt] : attempts_.all()) {
    if (attempt.gpus.empty()) continue;
    for (const std::string& gpu : attempt.gpus.front()) ++sharers_[{attempt.nodes.front(), gpu}];
  }
  for (const auto& [id, attempt] : attempts_.all()) count(attempt);
}

void EnergyMeter::count(const Attempt& attempt) {
  const Instant now = clock_.monotonic();
  // What an attempt used before a restart of the scheduler is not known.
  const Entry first{std::max(attempt.opened, started_),
                    attempt.opened < started_ ? attempt.cpu_counted : Seconds{0}};
  Entry& entry = entries_.try_emplace(attempt.id, first).first->second;
  const Seconds span = now - std::exchange(entry.sampled, now);
  const Seconds cpu = attempt.cpu_counted - std::exchange(entry.cpu, attempt.cpu_counted);
  const nodes::LiveNode* node = pool_.registry().find(attempt.nodes.front());
  if (node == nullptr || node->unavailable == "stale" || !attempt.started) return;

  std::optional<double> joules;
  if (const nodes::CpuMeasurements& processors = node->measurements.cpu; processors.power) {
    // The last report may be of a moment before the task was busy.
    const double busy = std::max({processors.used.value_or(0) * processors.count.value_or(0), 1.0,
                                  std::min<double>(attempt.cores, cpu / std::max(span, Seconds{1e-3}))});
    joules = *processors.power * cpu.count() / busy;
  }
  for (const auto& device : node->measurements.gpu.devices) {
    if (!device.power || attempt.gpus.empty() || std::ranges::count(attempt.gpus.front(), device.id) == 0)
      continue;
    joules = joules.value_or(0) +
             *device.power * span.count() / std::max(1, sharers_[{attempt.nodes.front(), device.id}]);
  }
  if (joules) entry.energy = {entry.energy.joules + *joules, entry.energy.measured + span};
}

EnergyMeter::Energy EnergyMeter::finish(const Attempt& attempt) {
  count(attempt);
  return entries_.extract(attempt.id).mapped().energy;
}

EnergyMeter::Energy EnergyMeter::so_far(AttemptId id) const {
  const auto found = entries_.find(id);
  return found != entries_.end() ? found->second.energy : Energy{};
}

}  // namespace blomers::service
