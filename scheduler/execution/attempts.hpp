// The attempts that have been given to dispatchers, and whose ends have not been heard of.
#pragma once

#include <map>
#include <string>

#include "protocol/orders/order.hpp"
#include "protocol/orders/status.hpp"
#include "scheduler/execution/own_use.hpp"
#include "scheduler/queue/planning.hpp"

namespace blomers::service {

struct Attempt : db::AttemptRow {
  std::string user;
  std::string folder;
  orders::Status latest;
  std::string stop_reason;   ///< why it is being stopped, if it is
  double promised_pace = 0;  ///< its node's speed when it began; 0 if not known
  double pace = 0;           ///< and as its expected end has it

  std::string holder;  ///< the dispatcher that has been told of it; empty if none that is attached has
  bool ever_given = false;
  bool stop_given = false;

  std::string stem() const { return folder + "/" + std::to_string(id); }
};

class Attempts {
 public:
  /// Restores those that were open.
  Attempts(const Clock& clock, PersistentQueue& jobs, Planning& planning);

  /// Journals an attempt at a task that has just been marked as running. `claim` says who gets it.
  Attempt& open(const queue::Transition& start, db::AttemptRow claim);
  /// Takes news from a dispatcher. An end closes the attempt, and settles what becomes of its task.
  void hear(Attempt& attempt, orders::Status status);

  using SuccessObserver = std::function<void(const queue::QueuedJob&, const Attempt&, const orders::Status&)>;
  void observe_successes(SuccessObserver observer) { on_success_ = std::move(observer); }

  /// Null if it is not open.
  Attempt* find(std::string_view stem);
  std::map<std::int64_t, Attempt>& all() { return open_; }
  int count_of(queue::JobId job) const;
  OwnUseLog& own_use() { return own_use_; }

  orders::Order order_for(const Attempt& attempt) const;
  /// The job's attempts after the one given, open or not. Messages and paths are for its `owner`.
  Json json_of(const db::JobRow& job, std::int64_t after, bool owner) const;

 private:
  void close(const Attempt& attempt, const orders::Status& status);

  const Clock& clock_;
  PersistentQueue& jobs_;
  Planning& planning_;
  std::map<std::int64_t, Attempt> open_;
  std::int64_t last_id_;
  OwnUseLog own_use_;
  SuccessObserver on_success_;
};

}  // namespace blomers::service
