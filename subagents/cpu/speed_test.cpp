#include "subagents/cpu/speed_test.hpp"

#include <algorithm>
#include <array>

#include "core/process/thread_time.hpp"
#include "core/random.hpp"
#include "core/units.hpp"

namespace blomers::subagents {
namespace {}  // namespace

// The best of many slices counts, since a slow clock or an interrupt can only lengthen one.
double measure_processor_speed() {
  constexpr int rounds = 100'000;
  constexpr Seconds duration{0.05};
  std::array<double, 1024> table{};
  Random random(1);
  Seconds shortest = Seconds::max();
  const Seconds begun = thread_time();
  for (Seconds before = begun; before - begun < duration;) {
    for (int round = 0; round < rounds; ++round) {
      double& entry = table[random.below(table.size())];
      const double draw = random.unit();
      entry = draw < entry ? entry * draw : (entry + draw) / (1 + draw);
    }
    [[maybe_unused]] const volatile double kept = table[random.below(table.size())];
    const Seconds after = thread_time();
    if (after > before) shortest = std::min(shortest, after - before);
    before = after;
  }
  return rounds / shortest.count() / 1e6;
}

}  // namespace blomers::subagents
