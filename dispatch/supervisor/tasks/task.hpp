// One running command: measures it, holds it to its limits, and leaves none of its processes behind.
#pragma once

#include <sys/resource.h>

#include <vector>

#include "dispatch/supervisor/tasks/task_logs.hpp"
#include "protocol/orders/status.hpp"

namespace blomers::dispatch {

/// `members` are all of its processes, from a scan that has just been made.
class Task {
 public:
  /// `root` is our child that runs the command, or 0 if we adopt the task of a supervisor that was killed.
  Task(const model::Execution& rules, TaskLogs logs, pid_t root, Timestamp started);

  pid_t root() const { return root_; }
  bool root_has_ended() const { return root_ended_; }
  const orders::Status& status() const { return status_; }
  /// When `advance` is next needed.
  Instant due() const;

  /// One of its processes has ended as our child.
  void reaped(pid_t id, int raw_status, const rusage& use);
  void stop() { stop_wanted_ = true; }
  /// Does what is due. True if `status` has news.
  bool advance(const std::vector<pid_t>& members, Instant now);

 private:
  enum class Cause { stop, time, memory, output };

  void follow_adopted(std::vector<pid_t>& members);
  bool sample(const std::vector<pid_t>& members, Instant now);
  void end_early(Cause cause, const std::vector<pid_t>& members, Instant now);
  void finish(Instant now);

  std::optional<Bytes> memory_limit_;
  std::optional<Bytes> output_limit_;
  int signal_;
  Seconds grace_;
  TaskLogs logs_;
  pid_t root_;
  bool adopted_;
  orders::Status status_;
  Instant begun_;

  Instant deadline_ = Instant::max();  ///< of its time limit, and then of its grace
  Instant next_sample_;
  Instant next_slow_sample_;
  Instant last_news_;
  bool stop_wanted_ = false;
  bool root_ended_ = false;
  std::optional<Cause> cause_;
  Seconds reaped_cpu_{0};
  Bytes peak_;
};

}  // namespace blomers::dispatch
