// One running command: measures it, holds it to its limits, and leaves none of its processes behind.
#pragma once

#include <sys/resource.h>

#include <set>
#include <vector>

#include "dispatch/supervisor/tasks/cgroups.hpp"
#include "dispatch/supervisor/tasks/task_logs.hpp"
#include "protocol/orders/status.hpp"

namespace blomers::dispatch {

/// `members` are all of its processes, as they have just been found. With a cgroup, the kernel limits,
/// counts, freezes and kills them. Without one, samples and signals do.
class Task {
 public:
  /// `spares` must outlive it.
  Task(const orders::Order& order, TaskLogs logs, SpareLogs& spares, std::optional<TaskCgroup> cgroup,
       Timestamp started);

  /// 0 until it is known.
  pid_t root() const { return root_; }
  bool root_has_ended() const { return root_ended_; }
  bool is_adopted() const { return adopted_; }
  const std::optional<TaskCgroup>& cgroup() const { return cgroup_; }
  const orders::Status& status() const { return status_; }
  /// When `advance` is next needed.
  Instant due() const;

  // One of these three comes first.

  /// `root` is our child that runs the command, and `launcher` started it.
  void began(pid_t root, pid_t launcher);
  /// Its supervisor was killed, and we take over what is left of it.
  void adopt();
  /// Its command will not run. This may also follow `began`.
  void fail(orders::Outcome outcome, std::string message);

  /// One of its processes has ended as our child.
  void reaped(pid_t id, int raw_status, const rusage& use);
  void stop() { stop_wanted_ = true; }
  /// Time does not count while it is frozen. A task that is stopped is thawed for its grace.
  void set_frozen(bool frozen) { freeze_wanted_ = frozen; }
  /// Does what is due. True if `status` has news.
  bool advance(const std::vector<pid_t>& members, Instant now);

 private:
  enum class Cause { stop, time, memory, output };

  bool should_be_frozen() const { return freeze_wanted_ && !stop_wanted_ && !cause_ && !root_ended_; }
  void follow_adopted(std::vector<pid_t>& members);
  void count_time(Instant now);
  bool follow_pause(const std::vector<pid_t>& members, Instant now);
  void apply_freeze(const std::vector<pid_t>& members, bool frozen) const;
  bool sample(const std::vector<pid_t>& members, Instant now);
  void end_early(Cause cause, const std::vector<pid_t>& members, Instant now);
  void finish();
  std::string remark_on_cores() const;

  std::optional<Seconds> time_limit_;
  std::optional<Bytes> memory_limit_;
  std::optional<Bytes> output_limit_;
  int signal_;
  Seconds grace_;
  TaskLogs logs_;
  SpareLogs* spares_;
  std::optional<TaskCgroup> cgroup_;
  int cores_;
  bool yields_;
  bool is_held_to_request_;        ///< its memory limit is only what it asked for
  bool cores_unenforced_ = false;  ///< although the site wants that
  pid_t root_ = 0;
  bool adopted_ = false;
  orders::Status status_;
  std::optional<orders::Status> failure_;
  Instant counted_until_;  ///< as real or as paused time

  Instant kill_time_ = Instant::max();  ///< the end of its grace
  Instant next_sample_;
  Instant next_slow_sample_;
  Instant last_news_;
  bool stop_wanted_ = false;
  bool freeze_wanted_ = false;
  bool root_ended_ = false;
  std::optional<Cause> cause_;
  Seconds real_{0};
  Seconds reaped_cpu_{0};
  Bytes peak_;
  std::set<pid_t> lowered_sessions_;
};

}  // namespace blomers::dispatch
