// Each second, compares the running tasks with their nodes and the plan.
#pragma once

#include "scheduler/execution/dispatchers.hpp"
#include "scheduler/queue/state/eviction.hpp"

namespace blomers::service {

/// It tells the pool what our tasks use, revises their expected ends, and evicts tasks.
class TaskMonitor {
 public:
  TaskMonitor(wire::Executor& executor, PersistentQueue& jobs, Planning& planning, nodes::LivePool& pool,
              Attempts& attempts, Dispatchers& dispatchers);

 private:
  void review();
  void publish_own_use();
  void revise_end(Attempt& attempt, const queue::QueuedJob& job, std::optional<double> speed);
  void evict(const queue::Eviction& eviction);

  const Clock& clock_;
  PersistentQueue& jobs_;
  Planning& planning_;
  nodes::LivePool& pool_;
  Attempts& attempts_;
  Dispatchers& dispatchers_;
  std::unique_ptr<wire::Executor::Timer> review_timer_;
};

}  // namespace blomers::service
