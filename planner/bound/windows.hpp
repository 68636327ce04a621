// Heads and tails: by precedence alone, the least time before each task, in it and after it.
#pragma once

#include "planner/bound/peaks.hpp"
#include "planner/model/plan.hpp"

namespace blomers::planner {

struct TaskWindow {
  model::Index task = 0;
  model::Time head = 0;
  model::Time shortest = 0;
  model::Time tail = 0;
  /// The least of its time on a node times that node's speed, with the least cores.
  model::Time estimate = 0;
};

/// For the tasks that `plan` places and that have not started, by rising head.
std::vector<TaskWindow> find_windows(const model::Problem& problem, const model::Plan& plan,
                                     const Peaks& peaks);

/// The factor by which the most cores that a shape may take shorten it.
double best_scaling(const model::Problem::Shape& shape);

}  // namespace blomers::planner
