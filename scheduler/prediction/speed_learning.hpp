// Keeps the nodes' speeds up to date, from the tasks that end or run on them.
#pragma once

#include <unordered_map>

#include "db/prediction/prediction_store.hpp"
#include "scheduler/execution/task_execution.hpp"
#include "scheduler/prediction/run_times/speed_model.hpp"
#include "scheduler/prediction/settings.hpp"

namespace blomers::service {

/// A speed that the pool file states is never learned, but sets the scale for the others.
class SpeedLearning {
 public:
  SpeedLearning(wire::Executor& executor, db::Database& database, GroupCommit& commits, nodes::LivePool& pool,
                const PersistentQueue& jobs, TaskExecution& execution);

  /// Starts from the speeds that the pool's learner has, so call it after that is restored.
  void configure(const PredictionSettings& settings);

  bool is_on() const { return model_.has_value(); }
  /// Whether the pool file or real tasks have said anything of the node's speed.
  bool is_known(const std::string& node) const;
  /// A first idea of the speed of a node that is not known.
  void suggest(const std::string& node, double speed);

 private:
  using Observation = run_times::SpeedModel::Observation;

  /// Which of a job's tasks are alike.
  struct Families {
    int revision = 0;
    std::vector<std::uint64_t> by_task;
  };

  void learn(const queue::QueuedJob& job, const Attempt& attempt, const orders::Status& status);
  bool has_speeds_to_learn() const;
  std::optional<Observation> observe(const queue::QueuedJob& job, const Attempt& attempt,
                                     const orders::Status& status);
  std::uint64_t family_of(const queue::QueuedJob& job, const model::Task& task);
  std::vector<Observation> observe_running_tasks();
  void fit_soon();
  void fit();

  const Clock& clock_;
  db::PredictionStore store_;
  GroupCommit& commits_;
  nodes::LivePool& pool_;
  const PersistentQueue& jobs_;
  const Attempts& attempts_;
  std::optional<run_times::SpeedModel> model_;
  std::unordered_map<queue::JobId, Families> families_;
  Instant last_end_;
  Instant next_fit_;  ///< the earliest, which keeps the cost low
  std::unique_ptr<wire::Executor::Timer> fit_timer_;
};

}  // namespace blomers::service
