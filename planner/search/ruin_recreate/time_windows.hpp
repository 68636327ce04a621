// Each task's earliest start and latest end, and the move that widens its window within them.
#pragma once

#include <vector>

#include "core/random.hpp"
#include "planner/search/ruin_recreate/partial_plan.hpp"

namespace blomers::planner {

/// A removed task whose predecessors and successors leave too short a window fits no gap. Widening
/// removes and shifts the neighbours on one side, and theirs in turn.
class TimeWindows {
 public:
  TimeWindows(const Instance& instance, PartialPlan& partial) : instance_(instance), partial_(partial) {}

  /// Call it once the partial plan is loaded, and whenever its due times change.
  void measure();

  /// The first start if the task's predecessors all ran at once on their best nodes.
  Time first_start(Index task) const { return first_starts_[task]; }

  /// Widens by up to `reach` more than the task lasts; the tighter its window, the more likely.
  /// Tasks that it removes are added to `unplaced`.
  void widen(Index task, Time reach, Random& random, std::vector<Index>& unplaced);

 private:
  void push(Index task, Time start, std::vector<Index>& unplaced);
  void push_predecessors(Index task, std::vector<Index>& unplaced);
  void push_successors(Index task, std::vector<Index>& unplaced);

  const Instance& instance_;
  PartialPlan& partial_;
  std::vector<Time> first_starts_;
  std::vector<Time> last_ends_;
  std::vector<Index> pushed_;
};

}  // namespace blomers::planner
