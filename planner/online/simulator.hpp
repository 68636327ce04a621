// Carries a plan out with other run times than it assumed, in the way that a scheduler would.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "planner/online/list_scheduler.hpp"

namespace blomers::online {

class Simulator {
 public:
  /// Tasks keep the plan's nodes and order. Both must outlive it.
  Simulator(const UncertainProblem& problem, const model::Plan& plan) : problem_(problem), plan_(plan) {}
  /// Tasks start by list scheduling. `priorities` must outlive it.
  explicit Simulator(const Priorities& priorities)
      : problem_(priorities.problem()), plan_(priorities.plan()), priorities_(&priorities) {}

  /// Where and when each task runs. `factors` has each one's true run time over the planned one; for a
  /// running task, of the time that is left. Each start costs `overhead`. A task that never finds room is
  /// left unplaced.
  model::Plan run(std::span<const double> factors, Time overhead = 0);

  /// The last end of each job in such a run, or 0. With a task that never finds room, the planned end at
  /// least.
  std::vector<Time> job_ends(std::span<const double> factors, Time overhead = 0);

  /// Its work so far. A step takes some 20 ns.
  std::int64_t steps() const { return steps_; }

 private:
  void follow_plan(std::span<const double> factors, Time overhead, model::Plan& result);
  void schedule_by_list(std::span<const double> factors, Time overhead, model::Plan& result);

  const UncertainProblem& problem_;
  const model::Plan& plan_;
  const Priorities* priorities_ = nullptr;
  std::vector<Index> by_start_;  ///< listed at the first run
  std::optional<ListScheduler> initial_;
  std::optional<ListScheduler> scheduler_;
  std::int64_t steps_ = 0;
};

}  // namespace blomers::online
