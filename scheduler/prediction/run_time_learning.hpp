// Feeds finished tasks to the pool's learner, and keeps what it learns across restarts.
#pragma once

#include "db/prediction/prediction_store.hpp"
#include "db/scheduler/group_commit.hpp"
#include "scheduler/execution/task_execution.hpp"
#include "scheduler/nodes/live_pool.hpp"
#include "scheduler/prediction/settings.hpp"
#include "scheduler/prediction/speed_learning.hpp"

namespace blomers::service {

/// Only successes count, since a failure may end at any time.
class RunTimeLearning {
 public:
  RunTimeLearning(wire::Executor& executor, db::Database& database, GroupCommit& commits,
                  nodes::LivePool& pool, const PersistentQueue& jobs, TaskExecution& execution);

  /// Gives the pool all that is stored if run times are to be learned, and otherwise nothing.
  void configure(const PredictionSettings& settings);
  SpeedLearning& speeds() { return speeds_; }

 private:
  void learn(const queue::QueuedJob& job, const Attempt& attempt, const orders::Status& status);

  const Clock& clock_;
  db::PredictionStore store_;
  GroupCommit& commits_;
  nodes::LivePool& pool_;
  SpeedLearning speeds_;
  bool learning_ = false;
};

}  // namespace blomers::service
