// The input of the tabu search: each task's machines, neighbours, release and due time.
#pragma once

#include <array>

#include "planner/search/machines/choices.hpp"

namespace blomers::planner::shop {

using model::Index;
using model::Time;

/// The local search counts in whole ticks, so that it compares paths exactly. Plans are in seconds.
using Ticks = std::int32_t;

/// The two directions of time. What holds for one holds mirrored for the other.
enum Side : int { before = 0, after = 1 };
constexpr Side opposite(Side side) {
  return side == before ? after : before;
}

struct ShopInstance {
  Choices choices;
  std::vector<Time> release;
  std::vector<Time> due;        ///< The search keeps these, and within them ends the target soonest.
  std::vector<char> in_target;  ///< By task.
  std::array<std::vector<std::vector<Index>>, 2> neighbours;  ///< By side, then task.

  // These follow from the above, by `complete`.
  std::vector<Ticks> ticks;  ///< By choice. At least 1, so that a path always has a length.
  std::vector<Ticks> release_ticks;
  std::vector<Ticks> due_ticks;
  std::vector<Index> finals;  ///< The tasks that no successor holds to their due time and to the target.
  bool plain_chains = true;   ///< On each side, a task has at most one neighbour, and then no other limit.

  Index task_count() const { return choices.task_count(); }
};

/// No task ends later, in any order.
inline constexpr Ticks horizon_ticks = 1 << 28;

void complete(ShopInstance& instance);

}  // namespace blomers::planner::shop
