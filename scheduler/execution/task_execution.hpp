// Owns the parts that run the queue's commands. It knows no socket and no JSON.
#pragma once

#include <algorithm>

#include "scheduler/execution/held_resources.hpp"
#include "scheduler/execution/job_growth.hpp"
#include "scheduler/execution/job_waits.hpp"
#include "scheduler/execution/task_monitor.hpp"

namespace blomers::service {

struct AttemptReport {
  std::string attempt;  ///< its stem
  orders::Status status;
};

class TaskExecution {
 public:
  TaskExecution(wire::Executor& executor, PersistentQueue& jobs, Planning& planning, nodes::LivePool& pool,
                bool leased_orders = true)
      : jobs_(jobs),
        attempts_(executor, jobs, planning),
        agents_(executor, pool.registry(), attempts_, [this] { dispatchers_.dispatch_soon(); }),
        dispatchers_(executor, jobs, planning, pool, attempts_, agents_, leased_orders),
        monitor_(executor, jobs, planning, pool, attempts_, agents_, dispatchers_),
        waits_(executor, jobs, dispatchers_),
        growth_(executor, jobs, attempts_, dispatchers_) {
    share_holdings(pool, jobs.queue(), attempts_, executor);
  }

  SessionId attach(Dispatcher dispatcher) { return dispatchers_.attach(std::move(dispatcher)); }
  void detach(SessionId session) { dispatchers_.detach(session); }
  void renew(SessionId session) { dispatchers_.renew(session); }
  /// Whether the attempt may start with no permit.
  bool claim(const std::string& user, std::string_view stem) { return attempts_.claim(user, stem); }

  /// Takes a dispatcher's news, and calls back once it is on disk. `from` is 0 if it has not attached.
  void report(const std::string& user, SessionId from, const std::vector<AttemptReport>& reports,
              std::function<void()> saved) {
    for (const auto& [attempt, status] : reports)
      attempts_.take_dispatcher_report(user, from, attempt, status);
    dispatchers_.dispatch();  // so that an end and the next start share one sync
    jobs_.when_saved(std::move(saved));
  }

  void recover(const std::string& user, const db::AttemptRow& row, const orders::Status& status) {
    attempts_.recover(user, row, status);
  }
  /// The folders of the user's queued jobs that come from a backup.
  std::vector<std::string> restored_folders(const std::string& user) const {
    std::vector<std::string> folders;
    for (const auto& [id, backup] : jobs_.restored()) {
      if (const queue::QueuedJob* job = jobs_.queue().find(id); job != nullptr && job->job().user == user)
        folders.push_back(orders::job_folder(id, job->submitted()));
    }
    return folders;
  }

  /// Takes an agent's news, and calls back with the attempts that it may forget.
  void report_from_agent(const std::string& address, const std::vector<AgentReport>& reports,
                         std::function<void(const std::vector<AttemptName>&)> saved) {
    std::vector<AttemptName> closed = agents_.report(address, reports);
    dispatchers_.dispatch_soon();
    jobs_.when_saved([saved = std::move(saved), closed = std::move(closed)] { saved(closed); });
  }

  /// Stops the job's running attempts at these tasks, or at all if none is named, so that they run again.
  /// Gives their number.
  int requeue(queue::JobId job, const std::vector<std::string>& tasks) {
    int stopped = 0;
    for (const AttemptId id : attempts_.of_job(job)) {
      Attempt& attempt = *attempts_.find(id);
      if (attempt.uncollected || (!tasks.empty() && std::ranges::count(tasks, attempt.task) == 0)) continue;
      attempts_.stop(attempt, "it was requeued");
      ++stopped;
    }
    dispatchers_.dispatch_soon();
    return stopped;
  }

  void enforce_requests(bool enforced) { dispatchers_.enforce_requests(enforced); }
  bool has_dispatcher(queue::JobId job) const { return dispatchers_.has_dispatcher(job); }
  const Attempts& attempts() const { return attempts_; }
  void observe_successes(Attempts::SuccessObserver observer) {
    attempts_.observe_successes(std::move(observer));
  }
  void set_hides_gpus(bool hides) { attempts_.set_hides_gpus(hides); }
  void observe_ends(Attempts::EndObserver observer) { attempts_.observe_ends(std::move(observer)); }
  NodeAgents& agents() { return agents_; }
  JobGrowth& growth() { return growth_; }
  JobWaits& waits() { return waits_; }

 private:
  PersistentQueue& jobs_;
  Attempts attempts_;
  NodeAgents agents_;
  Dispatchers dispatchers_;
  TaskMonitor monitor_;
  JobWaits waits_;
  JobGrowth growth_;
};

}  // namespace blomers::service
