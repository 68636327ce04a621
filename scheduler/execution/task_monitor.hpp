// Each second, holds the running tasks against their nodes and the plan.
#pragma once

#include "scheduler/execution/dispatchers.hpp"
#include "scheduler/queue/state/eviction.hpp"

namespace blomers::service {

/// It tells the pool what our tasks use, keeps their expected ends true, and stops those that should go.
class TaskMonitor {
 public:
  TaskMonitor(wire::EventLoop& loop, const Clock& clock, PersistentQueue& jobs, Planning& planning,
              nodes::LivePool& pool, Attempts& attempts, Dispatchers& dispatchers);

 private:
  void review();
  void publish_own_use();
  void revise_end(Attempt& attempt, queue::QueuedJob& job, std::optional<double> pace);
  void evict(const queue::Eviction& eviction);

  const Clock& clock_;
  PersistentQueue& jobs_;
  Planning& planning_;
  nodes::LivePool& pool_;
  Attempts& attempts_;
  Dispatchers& dispatchers_;
  wire::Timer review_;
};

}  // namespace blomers::service
