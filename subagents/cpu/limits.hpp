// The processors that this process may run on, and the CPU quota of its cgroups.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "reports/counter.hpp"
#include "subagents/cpu/parsers.hpp"
#include "subagents/kernel/cgroup.hpp"

namespace blomers::subagents::kernel {

class CpuLimits {
 public:
  explicit CpuLimits(const std::filesystem::path& root);

  /// Reads the limits again. `listed` are the processors of /proc/stat.
  void refresh(std::span<const ProcessorTicks> listed);

  /// Whether one of those that were listed counts.
  bool allows(int processor) const;
  /// How many processors we may run on.
  std::optional<int> count() const { return count_; }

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
  void choose_processors(std::span<const ProcessorTicks> listed);
  std::vector<bool> processors_that_are(const char* state) const;

  std::filesystem::path root_;
  OwnCgroup cgroup_;
  bool unified_ = true;
  std::vector<Level> levels_;
  std::vector<bool> allowed_;  ///< empty for all
  std::optional<int> count_;
};

/// The cores of which the CPU report's `used` is a share.
std::optional<double> usable_cores(const std::filesystem::path& root);

}  // namespace blomers::subagents::kernel
