#include "planner/search/reorder/lanes.hpp"

#include <algorithm>
#include <utility>

namespace blomers::planner {
namespace {

/// How many tasks of this demand fit in `free`, up to `most`.
Index count_fitting(Units demand, Units free, Index most) {
  double count = most;
  for (std::size_t r = 0; r < demand.size(); ++r) {
    if (demand[r] > 0) count = std::min(count, free[r] / demand[r]);
  }
  return static_cast<Index>(std::max(count, 0.0));
}

/// The lanes without tasks: as many as ever fit, each closed whenever it does not.
Lanes vacant_lanes(const Timeline& timeline, Units width, Index most, Time horizon) {
  std::vector<Index> open;
  Lanes lanes{.room = std::vector<double>(width.size(), model::unlimited)};
  for (std::size_t row = 0; timeline.time_of(row) < horizon; ++row) {
    const Units free = timeline.free_in(row);
    open.push_back(count_fitting(width, free, most));
    lanes.count = std::max(lanes.count, open.back());
    for (std::size_t r = 0; r < free.size() && open.back() > 0; ++r)
      lanes.room[r] = std::min(lanes.room[r], free[r] / open.back());
  }
  std::vector<Time> closed_since;
  for (std::size_t row = 0; row <= open.size(); ++row) {
    const Time time = std::min(timeline.time_of(row), horizon);
    const std::size_t closed = row < open.size() ? lanes.count - open[row] : 0;
    for (; closed_since.size() > closed; closed_since.pop_back())
      lanes.uses.push_back({closed_since.back(), time});
    closed_since.resize(closed, time);
  }
  return lanes;
}

/// Greedy colouring of an interval graph, which needs the fewest lanes.
bool assign_lanes(Lanes& lanes) {
  std::ranges::stable_sort(lanes.uses, {}, [](const LaneUse& use) { return std::pair(use.start, use.end); });
  std::vector<Time> free_at(lanes.count);
  for (LaneUse& use : lanes.uses) {
    const auto lane = std::ranges::min_element(free_at);
    if (lane == free_at.end() || *lane > use.start + 2 * time_grain) return false;
    use.lane = static_cast<Index>(lane - free_at.begin());
    *lane = use.end;
  }
  return true;
}

}  // namespace

std::optional<Lanes> divide_into_lanes(const Timeline& vacant, Units width, std::span<const LaneUse> tasks,
                                       Time horizon) {
  Lanes lanes = vacant_lanes(vacant, width, std::max(static_cast<Index>(tasks.size()), 1), horizon);
  lanes.uses.insert(lanes.uses.end(), tasks.begin(), tasks.end());
  return assign_lanes(lanes) ? std::optional(std::move(lanes)) : std::nullopt;
}

}  // namespace blomers::planner
