// Adds up what each program and job has used between two scans of the processes.
#pragma once

#include <compare>
#include <map>
#include <span>

#include "subagents/processes/hints.hpp"
#include "subagents/processes/scan.hpp"

namespace blomers::subagents::kernel {

struct GroupKey {
  uid_t user = 0;
  std::string name;  ///< a program's or a job's
  bool is_job = false;

  friend auto operator<=>(const GroupKey&, const GroupKey&) = default;
};

struct GroupUse {
  int processes = 0;
  int blocked = 0;
  std::uint64_t ticks = 0;
  std::optional<IoBytes> io = IoBytes{};  ///< empty if that of any of its processes is hidden
  Bytes unshared;
  Bytes shared;  ///< the most of any one process, since they mostly share the same pages
  // Of its busiest process:
  std::optional<int> pid;
  std::string program;
  std::uint64_t most_ticks = 0;
};

using Groups = std::map<GroupKey, GroupUse>;

/// What a process uses after its last scan, or in a life between two scans, shows only in the counters of
/// the ancestor that waits for it. That use goes to the busiest of the ancestor's children that have ended,
/// or else to the job of a task that it runs, or else to the ancestor itself.
class ProcessTally {
 public:
  /// Valid until the next call. The first scan has used nothing.
  const Groups& advance(std::span<const ScannedProcess> scan, const TaskJobs& tasks);

 private:
  /// What is kept of a process until the next scan.
  struct Seen {
    int pid = 0;
    int parent = 0;
    std::uint64_t start_tick = 0;
    std::uint64_t ticks = 0;
    std::uint64_t reaped_ticks = 0;
    std::optional<IoBytes> io;
    std::uint64_t recent_ticks = 0;
    const Groups::value_type* group = nullptr;  ///< in `groups_`
  };

  /// What one process of the present scan has used since the one before.
  struct Growth {
    std::uint64_t ticks = 0;
    std::uint64_t reaped_ticks = 0;
    std::optional<IoBytes> io;
    const Seen* ended_child = nullptr;  ///< the busiest
    const std::string* child_job = nullptr;
  };

  std::vector<Growth> measure(std::span<const ScannedProcess> scan) const;
  void deduct_ended(const Seen& ended, std::span<const ScannedProcess> scan,
                    std::vector<Growth>& growths) const;

  std::vector<Seen> seen_;  ///< by rising ID
  Groups groups_;
  std::optional<std::uint64_t> newest_start_;
};

}  // namespace blomers::subagents::kernel
