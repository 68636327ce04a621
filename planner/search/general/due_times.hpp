// Turns a term of the cost into due times, which ruin and recreate then tries to meet.
#pragma once

#include <optional>
#include <vector>

#include "core/random.hpp"
#include "planner/search/general/objective.hpp"

namespace blomers::planner {

/// A goal of the local search: an earlier last end for some jobs.
struct Goal {
  enum class Kind { deadline, priority, makespan };

  Kind kind = Kind::makespan;
  std::vector<Index> jobs;
  Time end = 0;    ///< in the current plan
  Time floor = 0;  ///< below which there is nothing to gain
  /// Whether jobs keep their ends where promises, fair share or the mean wait would suffer.
  bool keeps_job_ends = true;
};

/// One late job, all the jobs from some priority up, or all jobs. Empty if there is nothing to gain.
std::optional<Goal> pick_goal(Goal::Kind kind, const Objective& objective, const model::Plan& plan,
                              Time lower_bound, Random& random);

/// For each job, its due time if the goal's jobs are to end by `target`. Jobs that matter less than
/// the goal may end later by as much as it gains.
std::vector<Time> due_times(const Goal& goal, Time target, const Objective& objective,
                            const model::Plan& plan);

}  // namespace blomers::planner
