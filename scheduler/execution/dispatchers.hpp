// The methods "dispatch.*": which dispatcher attends which job, and the orders that each is sent.
#pragma once

#include <map>
#include <set>

#include "scheduler/execution/attempts.hpp"
#include "scheduler/queue/state/task_starter.hpp"
#include "wire/methods.hpp"

namespace blomers::service {

/// An attempt is on disk before it is ordered. From then on it goes only to dispatchers of the same
/// claimant, which share a spool and so can tell whether it has been started.
class Dispatchers {
 public:
  Dispatchers(wire::Methods& methods, wire::EventLoop& loop, const Clock& clock, PersistentQueue& jobs,
              Planning& planning, nodes::LivePool& pool, Attempts& attempts);

  bool attend(queue::JobId job) const { return attendants_.contains(job); }
  /// Whether some dispatcher is still to report on an attempt of this job.
  bool is_stopping(queue::JobId job) const;
  /// Starts what may start, and sends the orders that are due.
  void proceed();

 private:
  struct Post {
    std::weak_ptr<wire::Connection> connection;
    std::string user;
    db::AttemptRow claim;
    bool beside_us = false;  ///< on the scheduler's machine
    bool for_all = false;    ///< of the user's jobs; else for those of `key` and `jobs`
    std::string key;
    std::set<queue::JobId> jobs;
    std::map<queue::JobId, std::string> folders;  ///< of the jobs that it has had orders for
  };

  void attach(const wire::Call& call);
  void detach(const std::string& name);
  void report(const wire::Call& call);

  void assign();
  const std::string* holder_for(const Attempt& attempt) const;
  bool is_local(const Post& post, const std::string& node) const;
  void send_orders(std::int64_t last_saved);

  const Clock& clock_;
  PersistentQueue& jobs_;
  Planning& planning_;
  nodes::LivePool& pool_;
  Attempts& attempts_;
  std::map<std::string, Post> posts_;  ///< by the name that each dispatcher gave itself
  std::map<queue::JobId, const Post*> attendants_;
  queue::TaskStarter starter_;
  wire::Timer proceed_;
};

}  // namespace blomers::service
