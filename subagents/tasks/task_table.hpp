// The agent's record of the tasks on its node: which it has let start, and what their supervisors last said.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace blomers::agent {

struct TaskKey {
  std::string scheduler;  ///< the ID of the one that ordered it; no other learns of it
  std::string user;       ///< as the kernel names its supervisor's
  std::string attempt;

  friend auto operator<=>(const TaskKey&, const TaskKey&) = default;
};

/// One connection of one supervisor.
using SupervisorId = std::int64_t;

struct TaskEntry {
  enum class State {
    permitted,
    running,
    ended,
    unsupervised,  ///< its supervisor has gone, and it may live on
    vanished,      ///< so has its first process
  };

  State state = State::permitted;
  SupervisorId supervisor = 0;
  bool has_permit = false;
  int pid = 0;         ///< 0 unless the agent has seen that process for itself
  std::string report;  ///< the latest, as JSON; may be empty
};

/// An epoch, "SCHEDULER.INSTANCE.COUNT", is a fencing token. Each order carries one, and only the current one
/// earns a permit, so taking a new epoch revokes every order that has none yet.
class TaskTable {
 public:
  /// A user's entries may take this much. Past it, that user's permits are refused and new reports dropped.
  static constexpr std::size_t bytes_per_user = 16 << 20;

  /// `instance` must differ at each start of the agent.
  explicit TaskTable(std::string instance) : instance_(std::move(instance)) {}

  /// The scheduler that an epoch belongs to.
  static std::string scheduler_of(std::string_view epoch);

  const std::map<TaskKey, TaskEntry>& entries() const { return entries_; }

  // For schedulers.

  /// Begins an epoch, and counts all of that scheduler's entries as changed.
  void watch(const std::string& scheduler);
  void unwatch(const std::string& scheduler) { watchers_.erase(scheduler); }
  const std::string& epoch(const std::string& scheduler) const { return watchers_.at(scheduler).epoch; }
  /// True if the attempt, ordered in `epoch`, has had no permit and now never will.
  bool revoke(const TaskKey& key, const std::string& epoch);
  /// The entries that have changed since they were last taken, up to about `bytes` of them.
  std::vector<std::pair<TaskKey, TaskEntry>> take_changes(const std::string& scheduler, std::size_t bytes);
  void forget(const TaskKey& key);
  const TaskEntry* find(const TaskKey& key) const;

  // For supervisors.

  bool permit(const TaskKey& key, const std::string& epoch, SupervisorId supervisor);
  /// The supervisor will not use its permit.
  void withdraw(const std::string& user, const std::string& attempt, SupervisorId supervisor);
  /// Takes the state, supervisor, process and report of `entry`. An end is final.
  void record(const TaskKey& key, TaskEntry entry);
  void supervisor_gone(SupervisorId supervisor);
  /// Finds the unsupervised tasks that have vanished. True while there are any left to check.
  bool check_unsupervised(const std::function<bool(int pid)>& is_alive);
  /// If the user has little room left, drops the reports that no scheduler here will ever take.
  void make_room(const std::string& user);

 private:
  struct Watcher {
    std::string epoch;
    std::set<TaskKey> changed;
  };

  std::string epoch_prefix(const std::string& scheduler) const { return scheduler + '.' + instance_ + '.'; }
  void begin_epoch(const std::string& scheduler);
  bool store(const TaskKey& key, TaskEntry entry);
  void note_change(const TaskKey& key);

  std::string instance_;
  std::int64_t epochs_ = 0;
  std::map<TaskKey, TaskEntry> entries_;
  std::map<std::string, std::size_t> bytes_;  ///< by user
  std::map<std::string, Watcher> watchers_;   ///< by scheduler
};

}  // namespace blomers::agent
