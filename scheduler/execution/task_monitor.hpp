// Each second, compares the running tasks with their nodes and the plan.
#pragma once

#include "scheduler/execution/dispatchers.hpp"
#include "scheduler/queue/state/eviction.hpp"

namespace blomers::service {

/// It tells the pool what our tasks use, revises their expected ends, frees what they no longer hold, and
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
  void revise_end(Attempt& attempt, const queue::QueuedJob& job, std::optional<double> speed);

  const Clock& clock_;
  PersistentQueue& jobs_;
  Planning& planning_;
  nodes::LivePool& pool_;
  Attempts& attempts_;
  const NodeAgents& agents_;
  Dispatchers& dispatchers_;
  Instant reviewed_ = clock_.monotonic();
  std::unique_ptr<wire::Executor::Timer> review_timer_;
};

}  // namespace blomers::service
