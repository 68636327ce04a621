// What starts tasks: local processes, OpenSSH or a batch system.
#pragma once

#include <functional>
#include <string>

#include "protocol/orders/order.hpp"
#include "protocol/orders/status.hpp"

namespace blomers::dispatch {

using orders::Order;
using orders::Outcome;
using orders::Status;

/// Asks the scheduler never to take back a leased order, and calls back with whether it agreed.
using ClaimFunction = std::function<void(const Order&, std::function<void(bool granted)>)>;

/// The end of an attempt whose claim was refused.
inline Status taken_back() {
  return {.outcome = Outcome::stopped, .message = "the scheduler took it back before it started"};
}

/// Adds a remark to the status's message.
inline void add_remark(Status& status, const std::string& remark) {
  if (!remark.empty()) status.message += (status.message.empty() ? "" : "; ") + remark;
}

/// An attempt outlives its engine: destroying one stops nothing.
class Engine {
 public:
  /// Gets the status of an attempt from time to time while it runs, and once when it has ended.
  using Listener = std::function<void(const Status&)>;

  virtual ~Engine() = default;

  /// Starts the attempt, unless its record shows that it has been started: then it is followed.
  /// Never calls `listener` from within. Throws an Error if it has started nothing.
  virtual void start(const Order& order, Listener listener) = 0;
  /// Sends the task its signal, and after its grace ends its whole process tree.
  virtual void stop(const Order& order) = 0;
  /// The job has ended, so that copies of its files may go.
  virtual void release(const std::string& /*folder*/) {}
};

}  // namespace blomers::dispatch
