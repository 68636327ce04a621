// The control groups that a node sets aside for tasks, under version 1 or 2 or a mix of both.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/units.hpp"

namespace blomers::dispatch {

/// One cgroup's folders. Each is empty if we cannot have it, and under version 2 all three are the same.
struct CgroupFolders {
  std::filesystem::path unified;
  std::filesystem::path memory;
  std::filesystem::path cpu;

  std::vector<std::filesystem::path> distinct() const;
  CgroupFolders child(const std::string& name) const;
};

/// The cgroup of one attempt.
class TaskCgroup {
 public:
  explicit TaskCgroup(CgroupFolders folders) : folders_(std::move(folders)) {}

  /// False, with nothing left behind, if it cannot be made.
  bool create() const;
  bool exists() const;
  /// Its processes must have ended.
  void remove() const;
  /// A process enters it by writing "0" to each.
  std::vector<std::string> entrances() const;

  // Each of these is false if the kernel cannot do it here.
  bool limit_memory(Bytes most) const;
  bool limit_cores(int most) const;
  bool set_frozen(bool frozen) const;
  bool kill() const;

  std::vector<pid_t> members() const;
  /// Also of processes that have ended.
  std::optional<Seconds> cpu_time() const;
  /// Without the file cache.
  std::optional<Bytes> memory() const;
  /// Whether the kernel has killed one of its processes for want of memory.
  bool had_oom_kill() const;
  bool reached_memory_limit() const;

 private:
  CgroupFolders folders_;
};

/// The cgroup under which a node's users have theirs, such as "/blomers.slice".
class NodeCgroup {
 public:
  /// `root` holds proc/ and sys/.
  explicit NodeCgroup(const std::string& cgroup, const std::filesystem::path& root = "/");

  bool exists() const { return !folders_.distinct().empty(); }
  /// Whether it gives way to the groups beside it. Nothing if the processor's controller does not reach it.
  std::optional<bool> is_idle() const;
  /// A task that yields would gain weight in a group that is not idle, and one that does not would lose it.
  bool suits(bool yields) const { return exists() && is_idle().value_or(yields) == yields; }
  /// Whether any user can make a child and enter it, which version 2 allows to root alone.
  bool is_open_to_all() const;

  /// This user's own: the unit "blomers-guest@USER.service" in a slice of systemd, and elsewhere the child
  /// "user-UID", which is made if need be. It has no folder if there is none.
  CgroupFolders user_folders() const;

 private:
  CgroupFolders folders_;
  bool is_slice_;
};

/// Moves this process into a user's cgroup. Only from there can its children enter their tasks' cgroups.
bool enter_user_cgroup(const CgroupFolders& user);
/// Once it is entered: hands the controllers down to tasks' cgroups, and leaves out those that it lacks.
CgroupFolders delegate_controllers(CgroupFolders user);

}  // namespace blomers::dispatch
