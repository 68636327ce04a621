// Runs any number of commands at once, with no thread, descriptor or helper process for each.
#pragma once

#include <functional>
#include <map>

#include "dispatch/supervisor/tasks/launcher.hpp"
#include "dispatch/supervisor/tasks/task.hpp"

namespace blomers::dispatch {

/// It reaps every child of this process, and makes the process a subreaper. Tasks are known by their stems.
class TaskRunner {
 public:
  /// None is called from within a call of ours.
  struct Events {
    /// When a task's use has changed, when it is frozen or thawed, and once when it has ended.
    std::function<void(const std::string& stem, const orders::Status&)> changed;
    std::function<void(const std::string& stem)> began;  ///< `root_of` knows it now; may be empty
    std::function<void()> room;                          ///< `has_room` may have changed; may be empty
  };

  struct Launch {
    std::string folder;
    std::vector<std::string> environment;  ///< on top of ours, and under the order's own
    std::array<FileDescriptor, 2> logs;    ///< from `open_logs`
    Timestamp started;
  };

  /// `spool` must outlive it.
  TaskRunner(wire::EventLoop& loop, const Spool& spool, Events events);

  /// Whether `start` may be called now. It may for a first task with no cgroup. Throws an Error.
  bool has_room(const orders::NodePolicy& policy) { return launcher_for(policy).has_room(); }
  /// Throws SpoolFull or an Error.
  std::array<FileDescriptor, 2> open_logs(const orders::Order& order);
  /// Call `has_room` first. A command that cannot be started ends with an error, or this throws one.
  void start(const orders::Order& order, Launch launch);
  /// Takes over whatever is left of an attempt whose supervisor was killed.
  void adopt(const orders::Order& order, Timestamp started);
  /// Sends the task its signal, and after its grace kills all of its processes.
  void stop(const std::string& stem);
  void set_frozen(const std::string& stem, bool frozen);
  /// 0 if it is not known.
  pid_t root_of(const std::string& stem) const;

 private:
  struct Entry {
    std::string stem;
    Task task;
    std::string cannot_start;    ///< the first words of that error
    std::string missing_folder;  ///< the whole of that one
    std::string folder;
  };
  /// What one round has found out about this machine's processes.
  struct Survey {
    bool scanned = false;
    std::optional<bool> has_strays;
  };

  ProcessTag tag_for(const std::string& stem) const;
  Launcher& launcher_for(const orders::NodePolicy& policy);
  void read_launchers();
  void take_event(const Launcher::Event& event, pid_t launcher);
  void reap();
  bool has_strays();
  std::vector<pid_t> members_of(ProcessTag tag, const Task& task, Survey& survey);
  void advance();
  void advance_due_tasks(Instant now);
  void wake_at(Instant time);

  wire::EventLoop& loop_;
  const Spool& spool_;
  Events events_;
  SpareLogs spare_logs_;
  ProcessTable processes_;
  std::map<std::pair<bool, std::string>, Launcher> launchers_;  ///< by whether it yields, and its cgroup
  std::map<ProcessTag, Entry> tasks_;
  Instant next_survey_;  ///< the earliest
  Instant wake_time_ = Instant::max();
  wire::Timer wake_;
  wire::Timer clear_spares_;
  wire::Watch child_ended_;
};

}  // namespace blomers::dispatch
