#include "simulation/load/resource_load.hpp"

#include <algorithm>
#include <utility>

namespace blomers::load {
namespace {

/// Short enough for a monitor that samples each second to see an even load.
constexpr Seconds slice{0.02};
constexpr Seconds longest_arrears{0.5};

}  // namespace

Levels pace(ResourceLoad& strain, double level, const Course& course, const Clock& clock, const Sleep& sleep,
            const std::stop_token& stop) {
  const auto elapsed = [&] { return clock.monotonic() - course.start; };
  const bool flows = strain.kind() == ResourceLoad::Kind::flow;
  Levels sums;
  double owed = 0;
  double held = 0;
  Seconds begin{0};
  while (begin < course.duration && !stop.stop_requested()) {
    const Seconds end = std::min(std::max(begin, elapsed()) + slice, course.duration);
    const double span = (end - begin).count();
    const double wanted = level * course.profile((begin + end) / 2);
    sums.asked += wanted * span;
    if (flows) {
      owed = std::min(owed + wanted * span, level * longest_arrears.count());
      while (owed > 0 && elapsed() < end) {
        const double consumed = strain.step(owed);
        owed -= consumed;
        sums.reached += consumed;
      }
    } else {
      for (double before = -1; held != before && elapsed() < end;)
        before = std::exchange(held, strain.step(wanted));
      sums.reached += held * span;
    }
    if (const Seconds left = end - elapsed(); left > Seconds{0}) sleep(left);
    begin = end;
  }
  if (begin == Seconds{0}) return {};
  return {sums.asked / begin.count(), sums.reached / begin.count()};
}

}  // namespace blomers::load
