// Waits until jobs are over: ended, with no task that an attached dispatcher is still stopping.
#pragma once

#include <list>

#include "scheduler/execution/dispatchers.hpp"

namespace blomers::service {

class JobWaits {
 public:
  using Callback = std::function<void(bool over)>;

  JobWaits(wire::Executor& executor, PersistentQueue& jobs, const Dispatchers& dispatchers);

  /// Calls back once: when all are over, or at the timeout. An unknown job counts as over.
  void wait(std::vector<queue::JobId> jobs, Seconds timeout, Callback callback);

 private:
  struct Waiter {
    std::vector<queue::JobId> jobs;
    Callback callback;
    std::unique_ptr<wire::Executor::Timer> timeout;
    std::size_t seen_over = 0;  ///< so many of the first jobs need no new look at each change
  };

  void wake_waiters();
  void wake(std::list<Waiter>::iterator waiter);
  bool is_over(queue::JobId job) const;
  bool is_done(Waiter& waiter) const;

  wire::Executor& executor_;
  const PersistentQueue& jobs_;
  const Dispatchers& dispatchers_;
  std::list<Waiter> waiters_;
};

}  // namespace blomers::service
