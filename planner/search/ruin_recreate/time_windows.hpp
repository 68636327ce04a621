// How early and how late each task could be at all, and the shove that makes use of it.
#pragma once

#include <vector>

#include "core/random.hpp"
#include "planner/search/ruin_recreate/partial_plan.hpp"

namespace blomers::planner {

/// A lifted task that is wedged between its predecessors and successors finds no gap, however long
/// it looks. A shove widens its window by lifting the neighbours on one side, and theirs in turn.
class TimeWindows {
 public:
  TimeWindows(const Instance& instance, PartialPlan& revision) : instance_(instance), revision_(revision) {}

  /// Call it once the revision is loaded, and whenever its due times change.
  void measure();

  /// The first start if the task's predecessors all ran at once on their best nodes.
  Time first_start(Index task) const { return first_starts_[task]; }

  /// Shoves by up to `reach` more than the task lasts, and the likelier the more it is wedged.
  /// Tasks that it lifts are added to `homeless`.
  void shove(Index task, Time reach, Random& random, std::vector<Index>& homeless);

 private:
  void push(Index task, Time start, std::vector<Index>& homeless);
  void push_predecessors(Index task, std::vector<Index>& homeless);
  void push_successors(Index task, std::vector<Index>& homeless);

  const Instance& instance_;
  PartialPlan& revision_;
  std::vector<Time> first_starts_;
  std::vector<Time> last_ends_;
  std::vector<Index> pushed_;
};

}  // namespace blomers::planner
