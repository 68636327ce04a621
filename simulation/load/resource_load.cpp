#include "simulation/load/resource_load.hpp"

#include <algorithm>
#include <utility>

namespace blomers::load {
namespace {

/// Short enough for a monitor that samples each second to see an even load.
constexpr Seconds slice{0.02};
constexpr Seconds max_backlog{0.5};

}  // namespace

Levels pace(ResourceLoad& resource, double level, const Timeline& timeline, const Clock& clock,
            const Sleep& sleep, const std::stop_token& stop) {
  const auto elapsed = [&] { return clock.monotonic() - timeline.start; };
  const bool flows = resource.kind() == ResourceLoad::Kind::flow;
  Levels sums;
  double owed = 0;
  double held = 0;
  Seconds begin{0};
  while (begin < timeline.duration && !stop.stop_requested()) {
    const Seconds end = std::min(std::max(begin, elapsed()) + slice, timeline.duration);
    const double span = (end - begin).count();
    const double wanted = level * timeline.profile((begin + end) / 2);
    sums.asked += wanted * span;
    if (flows) {
      owed = std::min(owed + wanted * span, level * max_backlog.count());
      while (owed > 0 && elapsed() < end) {
        const double consumed = resource.step(owed);
        owed -= consumed;
        sums.reached += consumed;
      }
    } else {
      for (double before = -1; held != before && elapsed() < end;)
        before = std::exchange(held, resource.step(wanted));
      sums.reached += held * span;
    }
    if (const Seconds left = end - elapsed(); left > Seconds{0}) sleep(left);
    begin = end;
  }
  if (begin == Seconds{0}) return {};
  return {sums.asked / begin.count(), sums.reached / begin.count()};
}

}  // namespace blomers::load
