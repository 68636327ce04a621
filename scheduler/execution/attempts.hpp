// The open attempts: those that have been made for a dispatcher, and whose ends have not been reported.
#pragma once

#include <functional>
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
  double planned_speed = 0;  ///< of its node, when it started; 0 if not known
  double speed = 0;          ///< that on which its expected end rests

  std::string dispatcher;   ///< the attached one that has its order; empty if none has
  bool order_sent = false;  ///< ever, so that it may have started
  bool stop_sent = false;

  /// Its name in reports, and the stem of its files in the spool.
  std::string stem() const { return folder + "/" + std::to_string(id); }
};

class Attempts {
 public:
  using SuccessObserver = std::function<void(const queue::QueuedJob&, const Attempt&, const orders::Status&)>;

  /// Restores those that were open.
  Attempts(const Clock& clock, PersistentQueue& jobs, Planning& planning);

  /// Journals an attempt at a task that has just been marked as running. `row` says who is to run it.
  Attempt& open(const queue::Transition& start, db::AttemptRow row);
  /// Ignored unless the attempt is open and is this user's. An end closes it, and ends or requeues its task.
  void update(const std::string& user, std::string_view stem, orders::Status status);
  void observe_successes(SuccessObserver observer) { on_success_ = std::move(observer); }

  /// By ID.
  std::map<std::int64_t, Attempt>& all() { return open_; }
  const std::map<std::int64_t, Attempt>& all() const { return open_; }
  int count_of(queue::JobId job) const;
  OwnUseLog& own_use() { return own_use_; }
  orders::Order order_for(const Attempt& attempt) const;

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
