#include "planner/search/shop/shop_instance.hpp"

#include <algorithm>
#include <cmath>

namespace blomers::planner::shop {
namespace {

/// So that rounding does not make a task late that ends just at its due time.
constexpr Ticks rounding_ticks = 16;

/// A power of two keeps whole times whole, and the longest path leaves room to add up a few paths.
void count_ticks(ShopInstance& instance) {
  Time horizon = std::ranges::max(instance.release);
  for (Index task = 0; task < instance.task_count(); ++task) {
    horizon += std::ranges::max(instance.choices.of(task), {}, &Choice::time).time;
  }
  const int shift = horizon > 0 ? 27 - std::ilogb(horizon) : 0;
  const auto to_ticks = [&](Time time) { return static_cast<Ticks>(std::lround(std::ldexp(time, shift))); };
  for (const Choice& choice : instance.choices.all)
    instance.ticks.push_back(std::max(to_ticks(choice.time), 1));
  for (const Time release : instance.release) instance.release_ticks.push_back(to_ticks(release));
  for (const Time due : instance.due)
    instance.due_ticks.push_back(due < horizon ? to_ticks(due) + rounding_ticks : horizon_ticks);
}

}  // namespace

void complete(ShopInstance& instance) {
  count_ticks(instance);
  for (Index task = 0; task < instance.task_count(); ++task) {
    const std::vector<Index>& earlier = instance.neighbours[before][task];
    const std::vector<Index>& later = instance.neighbours[after][task];
    const bool is_final = std::ranges::none_of(later, [&](Index next) {
      return instance.due[next] <= instance.due[task] && instance.in_target[next] >= instance.in_target[task];
    });
    if (is_final) instance.finals.push_back(task);
    const bool is_first = earlier.empty() || instance.release[earlier[0]] < instance.release[task];
    if (earlier.size() > (is_first ? 0U : 1U) || later.size() > (is_final ? 0U : 1U))
      instance.plain_chains = false;
  }
}

}  // namespace blomers::planner::shop
