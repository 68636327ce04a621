// Learned run times in a plan's terms: jobs' estimates going in, and finished tasks coming back.
#pragma once

#include "planner/model/job.hpp"
#include "planner/model/problem.hpp"
#include "scheduler/prediction/capacity/cautious_ends.hpp"
#include "scheduler/prediction/run_times/estimator.hpp"

namespace blomers::prediction {

/// For one plan. The learner must outlive it, unchanged.
class Estimates {
 public:
  explicit Estimates(const run_times::Learner& learner, model::Policy policy = model::Policy::earliest_end);

  /// Replaces the estimates of the commands that are similar to earlier runs. A reservation's time is its
  /// user's choice.
  void revise(model::Job& job);

  /// Of the jobs revised so far.
  const Stretches& stretches() const { return stretches_; }

 private:
  double revise(const model::Job& job, model::Task& task);

  run_times::Estimator estimator_;
  bool cautious_;  ///< whether tasks are planned at their cautious times
  Stretches stretches_;
};

/// The run to learn from when a copy, such as "render[3]", succeeds in `took` on `cores` cores. The job must
/// be as its user gave it. The node is left empty. Nothing for a chunk that is too short to tell of the
/// whole.
std::optional<run_times::Run> observed_run(const model::Job& job, const model::Task& task,
                                           std::string_view copy, int cores, Seconds took);

/// How much longer a copy that has overrun is likely to take, by similar runs that were longer. 0 if none has
/// run.
Seconds time_left(const run_times::Learner& learner, const model::Job& job, const model::Task& task,
                  std::string_view copy, int cores, double speed, Seconds elapsed);

}  // namespace blomers::prediction
