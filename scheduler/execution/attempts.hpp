// The attempts that are not over, and the changes that reports, claims and revocations make to them.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "scheduler/execution/attempt.hpp"
#include "scheduler/execution/own_use.hpp"
#include "scheduler/queue/planning.hpp"

namespace blomers::service {

/// An attempt is open until its task is concluded. If its output is then still on its node, it is
/// uncollected until a dispatcher has fetched that.
class Attempts {
 public:
  using SuccessObserver = std::function<void(const queue::QueuedJob&, const Attempt&, const orders::Status&)>;
  using EndObserver = std::function<void(const Attempt&, const orders::Status&)>;

  /// Restores those that were open or uncollected.
  Attempts(const Clock& clock, PersistentQueue& jobs, Planning& planning);

  /// Journals an attempt at a task that has just been marked as running. `attempt` says who is to run it.
  /// If it is `extra`, the task runs already, and the first of the two attempts to succeed counts.
  Attempt& open(const queue::Transition& start, Attempt attempt);

  // News. What is not about an open attempt of that user is ignored.

  /// An end closes the attempt, and ends or requeues its task, unless better-informed news contradicts it.
  void take_dispatcher_report(const std::string& user, SessionId from, std::string_view stem,
                              const orders::Status& status);
  void take_agent_report(Attempt& attempt, Presence presence,
                         const std::optional<orders::TaskReport>& report);
  /// For a restored job of this user: takes the end of an attempt that the backup has as open, or lacks.
  void recover(const std::string& user, const db::AttemptRow& row, const orders::Status& status);
  /// Lets it start with no permit. False if it is not open.
  bool claim(const std::string& user, std::string_view stem);

  // Decisions. The first two close the attempt, which must not be used afterwards.

  /// By the end that its agent has reported.
  void conclude(Attempt& attempt);
  /// For one that has not started and never can.
  void take_back(Attempt& attempt);
  void stop(Attempt& attempt, const std::string& reason);
  /// Stops an extra attempt.
  void supersede(Attempt& attempt);
  /// Frees what it holds while it stays open, or takes that again.
  void set_released(const Attempt& attempt, bool released);
  /// It goes to a dispatcher that holds leases.
  void note_leases(Attempt& attempt);

  /// Lists the attempt among those for which a message may be due.
  void mark_pending(const Attempt& attempt) { pending_.insert(attempt.id); }
  /// Those up to `last`, in order. Some may be over by now.
  std::vector<AttemptId> take_pending(AttemptId last);

  void observe_successes(SuccessObserver observer) { on_success_.push_back(std::move(observer)); }
  /// Calls back with each attempt that has ended in any way, while its job still has it as running.
  void observe_ends(EndObserver observer) { on_end_ = std::move(observer); }
  /// Calls back with each attempt that is closed.
  void observe_closing(std::function<void(const Attempt&)> observer) { on_close_ = std::move(observer); }

  /// The open ones.
  std::map<AttemptId, Attempt>& all() { return open_; }
  const std::map<AttemptId, Attempt>& all() const { return open_; }
  std::map<AttemptId, Attempt>& uncollected() { return uncollected_; }
  /// Open or uncollected; null if it is neither.
  Attempt* find(AttemptId id);
  const Attempt* find(AttemptId id) const;
  Attempt* find_open(const std::string& user, std::string_view stem);
  /// Those of a job that are open or uncollected.
  const std::set<AttemptId>& of_job(queue::JobId job) const;
  /// How many of them are open.
  int count_of(queue::JobId job) const;
  /// The open ones that pass a test, such as `&Attempt::is_stuck`.
  std::vector<const Attempt*> of_job_where(queue::JobId job, bool (Attempt::*holds)() const) const;
  bool has_extras() const { return !extras_.empty(); }
  AttemptId last_id() const { return last_id_; }

  OwnUseLog& own_use() { return own_use_; }
  /// Whether a task that asked for no GPU is to see none, on a node whose GPUs we hand out.
  void set_hides_gpus(bool hides) { hides_gpus_ = hides; }
  orders::Order order_for(const Attempt& attempt) const;

 private:
  void restore(const db::AttemptRow& row);
  void take_progress(Attempt& attempt, const orders::Status& status);
  void take_collection(Attempt& attempt, const orders::Status& status);
  void finish(Attempt& attempt, orders::Status status);
  Attempt close(Attempt& attempt, const orders::Status& status);
  void restore_extra(Attempt& attempt, const db::JobRow& row);
  Attempt* twin_of(const Attempt& attempt);
  bool settle_twins(Attempt& attempt, const orders::Status& status);
  void make_extra(Attempt& attempt, const queue::QueuedJob& job);
  void release_extra(Attempt& attempt);
  void promote(Attempt& second, Attempt& first);
  void unlist(const Attempt& attempt);
  void add_gpus(const Attempt& attempt, orders::Order& order) const;

  const Clock& clock_;
  PersistentQueue& jobs_;
  Planning& planning_;
  std::map<AttemptId, Attempt> open_;
  std::map<AttemptId, Attempt> uncollected_;
  std::map<queue::JobId, std::set<AttemptId>> by_job_;
  std::set<AttemptId> pending_;
  std::set<AttemptId> extras_;
  AttemptId last_id_;
  AttemptId first_own_id_ = last_id_ + 1;
  std::set<AttemptId> recovered_;  ///< the journal may not have them yet
  OwnUseLog own_use_;
  bool hides_gpus_ = false;
  std::vector<SuccessObserver> on_success_;
  EndObserver on_end_;
  std::function<void(const Attempt&)> on_close_;
};

}  // namespace blomers::service
