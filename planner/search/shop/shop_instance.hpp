// The input of the shop search: each task's machines, neighbours and release time.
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
  std::array<std::vector<std::vector<Index>>, 2> neighbours;  ///< By side, then task.
  std::vector<Ticks> ticks;  ///< By choice. At least 1, so that a path always has a length.
  std::vector<Ticks> release_ticks;
  bool plain_chains = true;  ///< No release times, and at most one neighbour on a side.

  Index task_count() const { return choices.task_count(); }
};

/// Empty if the problem is no shop, or too large for a search that visits every task at each move.
std::optional<ShopInstance> as_shop(const model::Problem& problem);

}  // namespace blomers::planner::shop
