#include "scheduler/nodes/capacity.hpp"

#include <algorithm>
#include <cmath>

namespace blomers::nodes {
namespace {

/// Load under this share of a machine comes from idle daemons, and is ignored.
constexpr double background_share = 0.1;
/// A rise in load by this share of a machine counts at once.
constexpr double surge_share = 0.2;

Bytes whole_bytes(double count) {
  return {std::llround(std::max(count, 0.0))};
}

/// Running out of space kills a task, so count on what was free nearly all the time, and is now.
Bytes busy_space(const SpaceMeasurements& space, Bytes own) {
  const double total = space.total.value_or(0);
  double available = space.available.value_or(0);
  if (const std::optional<Recent>& recent = space.recent) {
    available = std::min(available, std::max(recent->minimum, recent->mean - 2 * recent->deviation));
  }
  return whole_bytes(total - available - static_cast<double>(own.count));
}

bool space_differs_much(Bytes total, Bytes busy_then, Bytes busy_now) {
  const std::int64_t free = total.count - std::min(busy_then, busy_now).count;
  return std::abs(busy_now.count - busy_then.count) > std::max(free / 10, mebibytes(64).count);
}

}  // namespace

model::Sizes Capacity::used_by_others() const {
  return {std::min(static_cast<int>(std::lround(busy_cores)), total.cores - 1), busy_memory, busy_disk};
}

double Capacity::speed_factor() const {
  const double share = (total.cores - busy_cores) / (total.cores - used_by_others().cores);
  return std::clamp(std::round(share * 20) / 20, 0.1, 1.0);
}

std::optional<Capacity> estimate_capacity(const Measurements& measurements, const OwnUse& own,
                                          const reports::LatestLoad& latest) {
  const CpuMeasurements& cpu = measurements.cpu;
  if (cpu.count.value_or(0) < 1 || (!cpu.recent && !cpu.used)) return std::nullopt;
  const double real_cores = std::min(*cpu.count, cpu.limit_cores.value_or(*cpu.count));
  const int cores = std::max(1, static_cast<int>(std::lround(real_cores)));
  double busy = std::min(cpu.recent ? cpu.recent->mean : *cpu.used, 1.0) * real_cores - own.cores;
  if (busy < background_share * real_cores) busy = 0;
  // A mean over minutes is too slow for an owner who returns. Both bounds are needed: our tasks' use is
  // reported late, and not all of it is niced.
  const double surge = std::min(latest.normal * real_cores, latest.all * real_cores - own.latest_cores);
  if (!cpu.limit_cores && surge > busy + std::max(0.5, surge_share * real_cores)) busy = surge;
  return Capacity{.total = {cores, whole_bytes(measurements.memory.total.value_or(0)),
                            whole_bytes(measurements.storage.total.value_or(0))},
                  .busy_cores = busy + std::max(0.0, cores - real_cores),
                  .busy_memory = busy_space(measurements.memory, own.memory),
                  .busy_disk = busy_space(measurements.storage, Bytes{})};
}

bool differs_much(const Capacity& planned, const Capacity& now) {
  const bool went_idle = now.busy_cores == 0 && planned.busy_cores > 0;
  return planned.total != now.total || went_idle ||
         std::abs(now.busy_cores - planned.busy_cores) > std::max(0.25, 0.05 * now.total.cores) ||
         space_differs_much(now.total.memory, planned.busy_memory, now.busy_memory) ||
         space_differs_much(now.total.disk, planned.busy_disk, now.busy_disk);
}

}  // namespace blomers::nodes
