// Owns the parts that run the queue's commands. It knows no socket and no JSON.
#pragma once

#include "scheduler/execution/job_waits.hpp"
#include "scheduler/execution/task_monitor.hpp"

namespace blomers::service {

struct AttemptReport {
  std::string attempt;  ///< its stem
  orders::Status status;
};

class TaskExecution {
 public:
  TaskExecution(wire::Executor& executor, PersistentQueue& jobs, Planning& planning, nodes::LivePool& pool)
      : jobs_(jobs),
        attempts_(executor, jobs, planning),
        dispatchers_(executor, jobs, planning, pool, attempts_),
        monitor_(executor, jobs, planning, pool, attempts_, dispatchers_),
        waits_(executor, jobs, dispatchers_) {}

  Dispatchers::SessionId attach(Dispatcher dispatcher) { return dispatchers_.attach(std::move(dispatcher)); }
  void detach(Dispatchers::SessionId session) { dispatchers_.detach(session); }

  /// Takes news of a user's attempts, from any source, and calls back once it is on disk.
  void report(const std::string& user, const std::vector<AttemptReport>& reports,
              std::function<void()> saved) {
    for (const auto& [attempt, status] : reports) attempts_.update(user, attempt, status);
    dispatchers_.dispatch();  // so that an end and the next start share one sync
    jobs_.when_saved(std::move(saved));
  }

  bool has_dispatcher(queue::JobId job) const { return dispatchers_.has_dispatcher(job); }
  const Attempts& attempts() const { return attempts_; }
  void observe_successes(Attempts::SuccessObserver observer) {
    attempts_.observe_successes(std::move(observer));
  }
  JobWaits& waits() { return waits_; }

 private:
  PersistentQueue& jobs_;
  Attempts attempts_;
  Dispatchers dispatchers_;
  TaskMonitor monitor_;
  JobWaits waits_;
};

}  // namespace blomers::service
