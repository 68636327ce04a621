// Which task each process of this machine belongs to, from one scan of /proc for all tasks.
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <optional>
#include <unordered_map>
#include <vector>

#include "core/units.hpp"

namespace blomers::dispatch {

/// Marks all processes of one task. It is their soft limit on file locks, which Linux inherits and does not
/// enforce. Unlike a parent, a session or a variable, it survives a double fork, setsid and "env -i".
using ProcessTag = rlim_t;
constexpr ProcessTag no_tag = 0;

/// Marks this process, and all that it starts.
void take_tag(ProcessTag tag);

struct ProcessStat {
  bool zombie = false;
  pid_t parent = 0;
  pid_t group = 0;
  pid_t session = 0;
  std::int64_t start_ticks = 0;  ///< since boot
  Seconds cpu{0};                ///< its own, and that of the children it has waited for
  Bytes resident;
};

/// Nothing if the process has gone.
std::optional<ProcessStat> read_process_stat(pid_t id);

/// The memory of these processes with each shared page counted once (PSS). Slow for large ones.
std::optional<Bytes> proportional_memory(const std::vector<pid_t>& ids);

/// This process's children, those that have ended included. Nothing on a kernel that does not list them.
std::optional<std::vector<pid_t>> own_children();

/// A process belongs to a task if it has the task's tag, is in the session or process group that the task's
/// first process leads, or descends from one that does.
class ProcessTable {
 public:
  /// Before its first process starts.
  void add_task(ProcessTag tag) { tasks_[tag] = {}; }
  /// For one that has been running without us.
  void adopt_task(ProcessTag tag);
  void set_leader(ProcessTag tag, pid_t leader);
  bool is_leader(pid_t id) const { return leaders_.contains(id); }
  void remove_task(ProcessTag tag);

  /// Lists /proc, and reads only the processes that are new.
  void scan();
  // As of the last scan.
  std::size_t size() const { return processes_.size(); }
  const std::vector<pid_t>& members(ProcessTag tag) const { return tasks_.at(tag).members; }
  /// Also for a process that no scan has seen, or that has ended and is not yet reaped.
  ProcessTag owner_of(pid_t id) const;

 private:
  struct Process {
    ino_t inode = 0;  ///< of its folder in /proc; another one shows that its ID has been used again
    ProcessTag owner = no_tag;
    std::uint64_t last_scan = 0;
  };
  struct Group {
    pid_t leader = 0;
    std::vector<pid_t> members;
  };

  std::unordered_map<ProcessTag, Group> tasks_;
  std::unordered_map<pid_t, ProcessTag> leaders_;
  std::unordered_map<pid_t, Process> processes_;
  std::uint64_t scans_ = 0;
};

}  // namespace blomers::dispatch
