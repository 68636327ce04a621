// The method "jobs.wait": calls that are answered once their jobs are over, or at a timeout.
#pragma once

#include <list>

#include "scheduler/execution/dispatchers.hpp"

namespace blomers::service {

class JobWaits {
 public:
  using Summarise = std::function<Json(const db::JobRow&)>;

  JobWaits(wire::Methods& methods, wire::EventLoop& loop, PersistentQueue& jobs, Dispatchers& dispatchers,
           Summarise summarise);

 private:
  struct Waiter {
    wire::Call call;
    std::vector<queue::JobId> jobs;
    std::unique_ptr<wire::Timer> timeout;
  };

  void wait(const wire::Call& call);
  void answer_waiters();
  bool are_over(const std::vector<queue::JobId>& jobs);
  void answer(std::list<Waiter>::iterator waiter);

  wire::EventLoop& loop_;
  PersistentQueue& jobs_;
  Dispatchers& dispatchers_;
  Summarise summarise_;
  std::list<Waiter> waiters_;
};

}  // namespace blomers::service
