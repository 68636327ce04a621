// The attached dispatchers: their leases, which one runs each job, and the orders that each is sent.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "scheduler/execution/node_agents.hpp"
#include "scheduler/execution/stragglers.hpp"

namespace blomers::service {

struct OrderBatch {
  std::vector<orders::Order> orders;
  std::vector<std::string> ended;  ///< the folders of jobs that are over
};

/// What a dispatcher says of itself, and how to reach it.
struct Dispatcher {
  std::string user;
  std::string name;
  std::string claimant;  ///< "SPOOL-ID HOST ENGINE"; the same for all dispatchers that share a spool
  std::string host;
  std::string spool;
  bool on_scheduler_host = false;
  bool all_jobs = false;  ///< of its user; otherwise those of `key` and `jobs`
  std::string key;
  std::set<queue::JobId> jobs;
  bool leases = false;  ///< it renews a lease, and starts a leased order only with a permit or a claim
  std::function<void(const OrderBatch&)> send;
  std::function<void()> hang_up;  ///< when its lease is over; may be empty
};

/// An attempt is on disk before it is ordered. From then on it goes only to dispatchers of the same
/// claimant, since only their spool shows whether it has started. With no such dispatcher, it is taken back
/// if it can be shown never to start, or else followed through its node's agent.
///
/// A lease only detects failure. That no task starts twice rests on permits and claims, and on no clock.
class Dispatchers {
 public:
  static constexpr int lease_seconds = 10;
  /// After this long without a renewal, a dispatcher keeps what it has, but gets nothing new.
  static constexpr int suspect_seconds = 4;

  /// Without `leased_orders`, no lease runs out and no order is taken back, which saves each a round trip.
  Dispatchers(wire::Executor& executor, PersistentQueue& jobs, Planning& planning, nodes::LivePool& pool,
              Attempts& attempts, NodeAgents& agents, bool leased_orders);

  /// Replaces any session of the same user and name, whose connection may be dead without our knowing.
  SessionId attach(Dispatcher dispatcher);
  /// Nothing happens if the session is over already. The same goes for `renew`.
  void detach(SessionId id);
  void renew(SessionId id);
  /// Starts the tasks that may start, and sends the messages that are due once all is on disk.
  void dispatch();
  /// The same, later in this round of the loop.
  void dispatch_soon() { dispatch_timer_->start(Seconds{0}); }

  /// For the attempts that start from now on.
  void enforce_requests(bool enforced) { enforces_requests_ = enforced; }

  bool has_dispatcher(queue::JobId job) const { return assigned_.contains(job); }
  /// Whether an attached dispatcher or an agent is still to report on an attempt of this job.
  bool awaits_report(queue::JobId job) const;

 private:
  struct Session : Dispatcher {
    SessionId id = 0;
    int silent_seconds = 0;
    std::map<queue::JobId, std::string> folders;  ///< of the jobs that it has had orders for
  };
  using Batches = std::map<SessionId, OrderBatch>;

  Dispatcher remove(SessionId id);
  void check_leases();
  void follow_jobs();
  void resolve_key(Session& session);
  void stop_cancelled_tasks(const queue::QueuedJob& job);
  void assign(queue::JobId id);
  void assign_jobs_of(const Dispatcher& dispatcher);
  void follow_plan();
  void reassign(const Dispatcher& changed);
  void open_attempt(const queue::Transition& start, bool extra);
  bool may_double(const Attempt& first, const model::Task& task, const std::string& node) const;
  SessionId session_for(const Attempt& attempt) const;
  void send_messages(AttemptId last_saved);
  void hand_over(Attempt& attempt, Batches& batches);
  void add_order(Attempt& attempt, Batches& batches);
  void add_ended_jobs(Batches& batches);

  PersistentQueue& jobs_;
  Planning& planning_;
  nodes::LivePool& pool_;
  Attempts& attempts_;
  NodeAgents& agents_;
  bool leased_orders_;
  bool enforces_requests_ = false;
  std::map<SessionId, Session> sessions_;
  SessionId last_session_ = 0;
  std::map<queue::JobId, SessionId> assigned_;  ///< who gets each job's new attempts
  std::set<queue::JobId> stopping_;             ///< the cancelled jobs whose attempts have been told to stop
  queue::TaskStarter starter_;
  Stragglers stragglers_{jobs_, attempts_, std::bind_front(&Dispatchers::may_double, this)};
  std::unique_ptr<wire::Executor::Timer> dispatch_timer_;
  std::unique_ptr<wire::Executor::Timer> lease_timer_;
};

}  // namespace blomers::service
