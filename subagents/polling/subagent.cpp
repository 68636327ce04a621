#include "subagents/polling/subagent.hpp"

#include <algorithm>

#include "core/log.hpp"

namespace blomers::subagents {
namespace {

using reports::Report;
using reports::Status;

/// The value whose recent statistics a report carries.
std::optional<double> main_value(const Report& report) {
  if (const auto* cpu = report.get<reports::Cpu>()) return cpu->used;
  const auto* memory = report.get<reports::Memory>();
  if (memory != nullptr && memory->available) return static_cast<double>(memory->available->count);
  return std::nullopt;
}

bool repeats_software(const Report& report, const Report& previous) {
  if (report.resource != reports::Resource::software || report.status != previous.status) return false;
  const auto* now = report.get<reports::Software>();
  const auto* before = previous.get<reports::Software>();
  if (now == nullptr || before == nullptr) return now == before;
  const bool same_packages = now->packages == before->packages ||
                             (now->packages && before->packages && *now->packages == *before->packages);
  return same_packages && now->system == before->system && now->kernel == before->kernel &&
         now->architecture == before->architecture;
}

void log_change(const reports::NodeIdentity& node, const Report& report) {
  const auto level = report.status == Status::stale || report.status == Status::failed ? log::Level::warning
                                                                                       : log::Level::info;
  log::write(level, fmt::format("{}: {} is {}{}{}", node.name, name_of(report.resource),
                                name_of(report.status), report.error.empty() ? "" : ": ", report.error));
}

}  // namespace

Subagent::Subagent(reports::Resource resource, SubagentContext context, Seconds grace)
    : resource_(resource), context_(context), grace_(grace) {}

bool Subagent::configure(const SubagentSettings& settings, std::size_t samples_per_report) {
  const std::lock_guard lock(mutex_);
  const bool rescheduled = settings.enabled && (!settings_.enabled || settings.polling != settings_.polling);
  if (rescheduled) {
    adaptive_ = AdaptiveInterval(settings.polling);
    due_ = context_.clock.monotonic();
  }
  if (!settings.enabled) {
    context_.latest.put(resource_, nullptr);
    measured_.reset();
    recent_.clear();
  }
  settings_ = settings;
  samples_per_report_ = samples_per_report;
  return rescheduled;
}

Seconds Subagent::deliver(reports::Reading reading, Seconds duration) {
  const std::lock_guard lock(mutex_);
  if (!settings_.enabled) return longest_interval;
  const Instant now = context_.clock.monotonic();
  const Seconds interval = settings_.polling.fixed ? *settings_.polling.fixed : adaptive_.after(reading);
  due_ = now + interval;
  ++health_.samples;
  if (reading.status == Status::failed || reading.status == Status::stale) ++health_.failures;
  health_.duration = duration;

  Report report{std::move(reading), resource_, context_.clock.utc(), interval, health_};
  if (report.status == Status::ok) {
    // Nothing is known of the time before a first reading, so that one counts for little.
    const Seconds weight = measured_ ? now - *measured_ : std::min(interval, Seconds{0.25});
    measure(report, std::max(weight, Seconds{0.001}));
    measured_ = now;
  } else {
    measured_.reset();
  }
  publish(std::move(report));
  return interval;
}

void Subagent::hurry() {
  const std::lock_guard lock(mutex_);
  adaptive_.hurry();
}

void Subagent::mark_stale_if_late() {
  const std::lock_guard lock(mutex_);
  if (!settings_.enabled || context_.clock.monotonic() <= due_ + grace_) return;
  const auto previous = context_.latest.get(resource_);
  if (previous && previous->status == Status::stale) return;
  ++health_.failures;
  measured_.reset();
  publish({{.status = Status::stale, .error = "its source does not answer"},
           resource_,
           context_.clock.utc(),
           previous ? previous->interval : grace_,
           health_});
}

std::shared_ptr<const reports::StatisticalReport> Subagent::statistics() const {
  const std::lock_guard lock(mutex_);
  if (statistics_ || run_.size() == 0) return statistics_;
  return std::make_shared<reports::StatisticalReport>(run_.report(resource_));
}

void Subagent::measure(Report& report, Seconds weight) {
  if (const auto value = main_value(report)) recent_.add({*value, weight});
  report.recent = recent_.summary();

  const reports::Row& row = rows_.make(report, weight);
  context_.sink.on_row(context_.node, resource_, row);
  run_.add(row);
  if (run_.size() >= samples_per_report_) {
    statistics_ = std::make_shared<reports::StatisticalReport>(run_.report(resource_));
    run_.clear();
    context_.sink.on_statistics(context_.node, statistics_);
  }
}

void Subagent::publish(Report report) {
  const auto previous = context_.latest.get(resource_);
  if (previous && report.status == Status::stale && report.values.index() == 0) {
    report.values = previous->values;
    report.time = previous->time;
  }
  if (report.status != (previous ? previous->status : Status::ok)) log_change(context_.node, report);

  const auto shared = std::make_shared<const Report>(std::move(report));
  context_.latest.put(resource_, shared);
  if (!previous || !repeats_software(*shared, *previous)) context_.sink.on_report(context_.node, shared);
  for (reports::Event& event : events_.find(*shared, settings_.threshold)) {
    event.node = context_.node.name;
    context_.sink.on_event(context_.node, event);
  }
}

}  // namespace blomers::subagents
