// The run-time estimates that a strategy plans with.
#pragma once

#include <optional>
#include <unordered_map>

#include "scheduler/prediction/estimates/estimates.hpp"
#include "scheduler/queue/state/jobs/queue.hpp"
#include "simulation/strategy.hpp"
#include "simulation/workloads/scenario.hpp"

namespace blomers::simulation {

/// All times are at speed 1. A job's ID is its position in `Scenario::submissions`.
class Estimator {
 public:
  /// `scenario` must outlive it, and only exact run times are read from it.
  Estimator(const Scenario& scenario, RunTimes run_times, model::Policy policy)
      : scenario_(scenario), run_times_(run_times), policy_(policy) {}

  void learn(const queue::QueuedJob& job, const std::string& copy, Seconds took);

  /// Until `end_plan`, it predicts the whole queue together, as the scheduler does, and learns from running
  /// tasks too. It revises their ends now. Otherwise each job is predicted alone, which can be cached.
  void begin_plan(queue::Queue& queue, Timestamp now, prediction::Estimates::NodeFinder nodes);
  void end_plan() { of_queue_.reset(); }

  /// Puts its estimates into the planner's copy of a job.
  void revise(const queue::QueuedJob& job, model::Job& planned);

  /// Of a task that has outrun its estimate, on a node of this speed. 0 if nothing has been learned.
  Seconds time_left(const queue::QueuedJob& job, const std::string& copy, double speed,
                    Seconds elapsed) const;

 private:
  struct Predicted {
    Seconds estimate;
    double own_spread;
    double shared_spread;
  };

  const Scenario& scenario_;
  RunTimes run_times_;
  model::Policy policy_;
  run_times::Learner learner_;
  /// By user and job, and by task. A user's are dropped when there is more to learn from.
  std::unordered_map<std::string, std::map<queue::JobId, std::vector<Predicted>>> estimates_;
  std::optional<prediction::Estimates> of_queue_;
};

/// What `copy` of a submission's task will really take.
Seconds true_length(const Submission& submission, std::string_view copy);

}  // namespace blomers::simulation
