// A problem seen as machines that run one task at a time, and each task's time on each.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "planner/model/problem.hpp"

namespace blomers::planner {

struct Choice {
  model::Index machine = 0;
  model::Time time = 0;
};

/// The choices of all tasks in one array. A genome names a choice by its position there.
struct Choices {
  model::Index machine_count = 0;
  std::vector<Choice> all;
  std::vector<model::Index> first{0};  ///< By task, and one more for the end.

  model::Index task_count() const { return static_cast<model::Index>(first.size()) - 1; }
  model::Index count(model::Index task) const { return first[task + 1] - first[task]; }
  std::span<const Choice> of(model::Index task) const {
    return {all.data() + first[task], all.data() + first[task + 1]};
  }

  /// The position of a task's choice of `machine`, or none.
  model::Index find(model::Index task, model::Index machine) const;

  bool all_whole() const;

  /// Gives the choices added since the last call to a new task.
  void close_task() { first.push_back(static_cast<model::Index>(all.size())); }
};

/// Empty unless every task fits on some node, no two fit on a node together, and nothing else but
/// precedence and release times constrains them. Empty too if the table would be too large.
std::optional<Choices> as_one_task_machines(const model::Problem& problem);

/// `bound`, rounded up if every time in the problem is whole, since the best makespan then is too.
model::Time round_up_bound(model::Time bound, const model::Problem& problem, const Choices& choices);

/// Whether `makespan` is at `bound`, but for the rounding of sums.
inline bool meets_bound(model::Time makespan, model::Time bound) {
  return makespan <= bound * (1 + 1e-9);
}

/// Hides only rounding: a bound that is really above a plan is a fault, and tests must see it.
inline model::Time reported_bound(model::Time bound, model::Time makespan) {
  return meets_bound(bound, makespan) && meets_bound(makespan, bound) ? makespan : bound;
}

}  // namespace blomers::planner
