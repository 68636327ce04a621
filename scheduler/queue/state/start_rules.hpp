// How a plan is carried out: to the letter, or by list scheduling where its run times are too uncertain for
// that.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "planner/model/conversion/named_problem.hpp"
#include "planner/online/simulator.hpp"
#include "scheduler/queue/state/schedule.hpp"

namespace blomers::queue {

/// It cannot move, since its parts point to each other.
struct StartRules {
  model::NamedProblem named;
  online::UncertainProblem problem;
  bool may_leave_plan = false;
  std::optional<online::Priorities> priorities;  ///< none if tasks keep the plan's nodes and order
  /// By job, those that the problem has allowed for. It keeps one only where a task has no other node.
  std::map<JobId, std::set<std::string>> avoided_nodes;

  /// `given` is the problem of the schedule's jobs.
  StartRules(model::NamedProblem given, const Schedule& schedule, const Queue& queue, Timestamp origin,
             model::Algorithm algorithm);
  StartRules(const StartRules&) = delete;
  StartRules& operator=(const StartRules&) = delete;

  /// The request for the planner, which leaves some of its time for `choose`.
  model::Request planners_part(model::Request request) const;

  /// Keeps the choice of `earlier`, unless jobs have come since, or simulation finds a better one in the time
  /// that `request` has left. True if it has found one. `earlier` may be null.
  bool choose(const model::Plan& plan, const Schedule* earlier, const model::Request& request);

  /// `plan` must outlive it.
  online::Simulator simulator_for(const model::Plan& plan) const;
};

/// Whether a `TaskStarter` chooses nodes and order by itself.
bool uses_list_scheduling(const Schedule& schedule);

}  // namespace blomers::queue
