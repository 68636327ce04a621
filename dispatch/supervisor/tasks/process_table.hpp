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

/// Processes that are started while it lives carry the tag.
class TagScope {
 public:
  explicit TagScope(ProcessTag tag);
  TagScope(const TagScope&) = delete;
  TagScope& operator=(const TagScope&) = delete;
  ~TagScope();

 private:
  rlimit before_{};
};

struct ProcessStat {
  bool zombie = false;
  pid_t parent = 0;
  pid_t session = 0;
  std::int64_t start_ticks = 0;  ///< since boot
  Seconds cpu{0};                ///< its own, and that of the children it has waited for
  Bytes resident;
};

/// Nothing if the process has gone.
std::optional<ProcessStat> read_process_stat(pid_t id);

/// The memory of these processes with each shared page counted once (PSS). Slow for large ones.
std::optional<Bytes> proportional_memory(const std::vector<pid_t>& ids);

/// A process belongs to a task if it has the task's tag, is in its session, or descends from one that does.
class ProcessTable {
 public:
  /// `session` is 0 for a task that has been running without us.
  void add_task(ProcessTag tag, pid_t session);
  void remove_task(ProcessTag tag);

  /// Lists /proc, and reads only the processes that are new.
  void scan();
  /// As of the last scan.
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
    pid_t session = 0;
    std::vector<pid_t> members;
  };

  std::unordered_map<ProcessTag, Group> tasks_;
  std::unordered_map<pid_t, ProcessTag> sessions_;
  std::unordered_map<pid_t, Process> processes_;
  std::uint64_t scans_ = 0;
};

}  // namespace blomers::dispatch
