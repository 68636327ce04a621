// From jobs and a pool to the planner's flat problem, and from its plan back to names.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "planner/model/conversion/plan_record.hpp"
#include "planner/model/conversion/situation.hpp"
#include "planner/model/job.hpp"
#include "planner/model/plan.hpp"
#include "planner/model/pool.hpp"
#include "planner/model/problem.hpp"

namespace blomers::model {

struct NamedProblem {
  /// Its nodes and jobs are those given, in order. Tasks that fit nowhere are left out.
  Problem problem;
  /// The placements of the previous plan, if any remain; other tasks are unplaced in it. It may break
  /// constraints, so it is a warm start for the planner and never a result.
  std::optional<Plan> earlier;
  /// All of the record that no plan changes: the nodes, the jobs and what fits nowhere.
  PlanRecord outline;
  std::vector<std::string> task_names;
};

/// Fixes how the job's divisible work is cut, from the size of this pool. Call it when a job is
/// accepted, so that its chunks stay the same when the pool changes.
void settle_chunks(Job& job, const Pool& pool);

/// The jobs must be valid, as the readers give them. A running task whose node has left the pool is
/// planned again.
NamedProblem make_problem(std::span<const Job> jobs, const Pool& pool, const Situation& situation);

/// `plan` must be for `named.problem`. Times are rounded to microseconds.
PlanRecord make_record(const NamedProblem& named, const Plan& plan, std::string_view algorithm);

}  // namespace blomers::model
