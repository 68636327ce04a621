// Each second, compares the running tasks with their nodes and the plan.
#pragma once

#include "scheduler/execution/dispatchers.hpp"
#include "scheduler/execution/progress_meter.hpp"
#include "scheduler/queue/state/eviction.hpp"

namespace blomers::service {

/// It tells the pool what our tasks use, measures their progress, frees what they no longer hold, and
/// evicts tasks.
class TaskMonitor {
 public:
  TaskMonitor(wire::Executor& executor, PersistentQueue& jobs, Planning& planning, nodes::LivePool& pool,
              Attempts& attempts, const NodeAgents& agents, Dispatchers& dispatchers);

 private:
  void review();
  void review_holdings();
  bool holds_nothing(const Attempt& attempt) const;
  void review_evictions();
  void publish_own_use();
  void review_progress();
  queue::Measured measure(Attempt& attempt, const queue::QueuedJob& job, const queue::Evictions& speeds);

  const Clock& clock_;
  PersistentQueue& jobs_;
  Planning& planning_;
  nodes::LivePool& pool_;
  Attempts& attempts_;
  const NodeAgents& agents_;
  Dispatchers& dispatchers_;
  Instant started_ = clock_.monotonic();
  Instant reviewed_ = started_;
  std::map<AttemptId, ProgressMeter> meters_;
  std::set<queue::JobId> stalled_;  ///< as of the last review
  std::unique_ptr<wire::Executor::Timer> review_timer_;
};

}  // namespace blomers::service
