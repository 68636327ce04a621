// Runs any number of commands at once, with no thread, descriptor or helper process for each.
#pragma once

#include <functional>
#include <map>

#include "dispatch/supervisor/tasks/process_table.hpp"
#include "dispatch/supervisor/tasks/task.hpp"
#include "wire/net/event_loop.hpp"

namespace blomers::dispatch {

/// It reaps every child of this process, and makes the process a subreaper. Tasks are known by their stems.
class TaskRunner {
 public:
  /// Gets a task's status when its use has changed, and once when it has ended.
  using Listener = std::function<void(const std::string& stem, const orders::Status&)>;

  struct Launch {
    std::string folder;
    std::vector<std::string> environment;  ///< on top of ours, and under the order's own
    std::array<FileDescriptor, 2> logs;    ///< from TaskLogs::open
    Timestamp started;
  };

  /// `spool` must outlive it.
  TaskRunner(wire::EventLoop& loop, const Spool& spool, Listener listener);

  /// Throws an Error if the command cannot be started.
  void start(const orders::Order& order, Launch launch);
  /// Takes over whatever is left of an attempt whose supervisor was killed.
  void adopt(const orders::Order& order, Timestamp started);
  /// Sends the task its signal, and after its grace kills all of its processes.
  void stop(const std::string& stem);
  /// 0 if it is not known.
  pid_t root_of(const std::string& stem) const;

 private:
  struct Entry {
    std::string stem;
    Task task;
  };

  ProcessTag tag_for(const std::string& stem) const;
  void add(const orders::Order& order, pid_t root, Timestamp started);
  void reap();
  void advance();
  void wake_at(Instant time);

  const Spool& spool_;
  Listener listener_;
  ProcessTable processes_;
  std::map<ProcessTag, Entry> tasks_;
  Instant next_scan_;  ///< the earliest
  Instant wake_time_ = Instant::max();
  wire::Timer wake_;
  wire::Watch child_ended_;
};

}  // namespace blomers::dispatch
