// Runs one command to its end: measures it, holds it to its limits and leaves none of its processes.
#pragma once

#include "dispatch/supervisor/dispatcher_pipe.hpp"
#include "dispatch/supervisor/process_tree.hpp"
#include "dispatch/supervisor/record.hpp"
#include "protocol/orders/order.hpp"

namespace blomers::dispatch {

class TaskProcess {
 public:
  /// Starts the command. Throws an Error if it cannot.
  TaskProcess(const orders::Order& order, std::string stem, Record& record, DispatcherPipe& line);

  orders::Status await_end();

 private:
  bool reap();
  void sample(Instant now);
  void end_early(orders::Outcome cause, Instant now);
  Instant next_wakeup() const;

  const model::Execution& rules_;
  std::string stem_;
  Record& record_;
  DispatcherPipe& pipe_;
  orders::Status status_;
  Instant begun_ = system_clock().monotonic();
  Instant next_sample_;
  Instant deadline_ = Instant::max();  ///< of its time, and then of its grace
  std::optional<orders::Outcome> cause_;
  pid_t root_ = 0;
  ProcessTree tree_;
  Seconds reaped_cpu_{0};
  Bytes peak_;
};

}  // namespace blomers::dispatch
