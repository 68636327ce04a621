// A helper process that starts tasks as the supervisor's children.
#pragma once

#include <set>

#include "dispatch/engines/spawn.hpp"
#include "dispatch/supervisor/tasks/cgroups.hpp"
#include "dispatch/supervisor/tasks/process_table.hpp"
#include "wire/net/event_loop.hpp"

namespace blomers::dispatch {

/// It lowers its priority and enters the user's cgroup once, and every task inherits both. The supervisor
/// keeps its own priority, and never waits for a start, so it answers at once on a machine that is busy.
class Launcher {
 public:
  struct Event {
    enum class Kind {
      ready,    ///< `value` is 1 if it has entered the cgroup
      started,  ///< `value` is the process; this comes before the process can end
      failed,   ///< after `started`: the command did not begin, and `value` is the errno
      lost,     ///< the launcher was killed, and the task will never start
    };

    Kind kind = Kind::ready;
    int value = 0;
    ProcessTag tag = no_tag;
  };

  /// Calls `readable` when `take_events` may have something. Throws an Error.
  Launcher(wire::EventLoop& loop, bool yields, CgroupFolders user_cgroup, wire::Callback readable);

  pid_t id() const { return id_; }
  bool has_gone() const { return !socket_; }
  /// Each request that waits holds three descriptors, so only a few may.
  bool has_room() const;
  /// Where a task's cgroup would be; nothing if tasks get none.
  std::optional<TaskCgroup> cgroup_for(ProcessTag tag) const;

  /// Throws an Error.
  void start(ProcessTag tag, const Spawn& command, const std::vector<std::string>& cgroup_entrances);
  std::vector<Event> take_events();

 private:
  CgroupFolders cgroup_;
  bool ready_;
  pid_t id_ = 0;
  FileDescriptor socket_;
  std::set<ProcessTag> waiting_;
  std::optional<wire::Watch> readable_;
};

/// The name of a task's cgroup.
std::string cgroup_name(ProcessTag tag);

}  // namespace blomers::dispatch
