// The attached dispatchers: which one runs each job, and the orders that each is sent.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "scheduler/execution/attempts.hpp"

namespace blomers::service {

struct OrderBatch {
  std::vector<orders::Order> orders;
  std::vector<std::string> ended;  ///< the folders of jobs that are over
};

/// What a dispatcher says of itself, and how to reach it.
struct Dispatcher {
  std::string user;
  std::string name;
  std::string claimant;  ///< the same for all dispatchers that share a spool
  std::string host;
  std::string spool;
  bool on_scheduler_host = false;
  bool all_jobs = false;  ///< of its user; otherwise those of `key` and `jobs`
  std::string key;
  std::set<queue::JobId> jobs;
  std::function<void(const OrderBatch&)> send;
};

/// An attempt is on disk before it is ordered. From then on it goes only to dispatchers of the same
/// claimant, since only their spool shows whether it has started.
class Dispatchers {
 public:
  /// One attachment of one dispatcher.
  using SessionId = std::int64_t;

  Dispatchers(wire::Executor& executor, PersistentQueue& jobs, Planning& planning, nodes::LivePool& pool,
              Attempts& attempts);

  /// Replaces any session of the same user and name, whose connection may be dead without our knowing.
  SessionId attach(Dispatcher dispatcher);
  /// Its attempts stay open. Nothing happens if the session has been replaced.
  void detach(SessionId id);
  /// Starts the tasks that may start, and sends the orders that are due once they are on disk.
  void dispatch();

  bool has_dispatcher(queue::JobId job) const { return assigned_.contains(job); }
  /// Whether an attached dispatcher is still to report on an attempt of this job.
  bool awaits_report(queue::JobId job) const;

 private:
  struct Session : Dispatcher {
    SessionId id = 0;
    std::map<queue::JobId, std::string> folders;  ///< of the jobs that it has had orders for
  };

  void assign_jobs();
  const std::string* session_for(const Attempt& attempt) const;
  bool is_local(const Dispatcher& dispatcher, const std::string& node) const;
  void send_orders(std::int64_t last_saved);

  const Clock& clock_;
  PersistentQueue& jobs_;
  Planning& planning_;
  nodes::LivePool& pool_;
  Attempts& attempts_;
  std::map<std::string, Session> sessions_;  ///< by "user/name"
  SessionId last_session_ = 0;
  std::map<queue::JobId, const Session*> assigned_;  ///< who gets each job's new attempts
  queue::TaskStarter starter_;
  std::unique_ptr<wire::Executor::Timer> dispatch_timer_;
};

}  // namespace blomers::service
