// The processors that this process may run on, and the CPU quota of its cgroups.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "reports/counter.hpp"
#include "subagents/kernel/cgroup.hpp"

namespace blomers::subagents::kernel {

class CpuLimits {
 public:
  explicit CpuLimits(const std::filesystem::path& root);

  /// Reads the limits again.
  void refresh();

  bool allows(int processor) const;

  /// The lowest quota of the cgroup and its ancestors.
  std::optional<double> quota_cores() const;

  /// The fewest cores that any of those quotas left unused since the last call.
  std::optional<double> unused_cores(Instant now);

 private:
  struct Level {
    KernelFile quota_file;
    KernelFile period_file;  ///< version 1 alone
    CgroupCpuTime time;
    Counter counter;
    std::optional<double> cores;
  };

  void find_files();

  bool own_machine_;
  OwnCgroup cgroup_;
  bool unified_ = true;
  std::vector<Level> levels_;
  std::vector<bool> allowed_;  ///< empty for all
};

}  // namespace blomers::subagents::kernel
