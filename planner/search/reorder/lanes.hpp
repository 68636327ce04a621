// Divides a node, or a resource of the pool, into lanes, each of which runs one task at a time.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "planner/search/builder/timeline.hpp"

namespace blomers::planner {

/// The use of a lane by a task. With no task, it is a time in which the lane is not on offer.
struct LaneUse {
  Time start = 0;
  Time end = 0;
  Index task = none;
  Index lane = 0;
};

struct Lanes {
  Index count = 0;
  std::vector<double> room;  ///< of each resource, that a lane has whenever it is open
  std::vector<LaneUse> uses;
};

/// Each lane has room for `width`, which must cover each of the tasks. So any order in the lanes keeps the
/// capacity until `horizon`. Empty if more tasks run at once than there are such lanes.
std::optional<Lanes> divide_into_lanes(const Timeline& vacant, Units width, std::span<const LaneUse> tasks,
                                       Time horizon);

}  // namespace blomers::planner
