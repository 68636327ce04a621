// The limits on memory and swap of this process's cgroups.
#pragma once

#include <filesystem>
#include <vector>

#include "reports/values.hpp"
#include "subagents/kernel/cgroup.hpp"

namespace blomers::subagents::kernel {

class MemoryLimits {
 public:
  explicit MemoryLimits(const std::filesystem::path& root) : cgroup_(root) {}

  /// Reads the limits again.
  void refresh();

  reports::Size lowest() const;

  /// Cuts the machine's figures to what every limit leaves.
  void apply(reports::Memory& memory);

 private:
  struct Level {
    KernelFile limit_file;
    KernelFile throttle_file;    ///< version 2 alone
    KernelFile swap_limit_file;  ///< under version 1, for memory and swap together
    KernelFile swap_usage_file;
    CgroupMemory use;
    reports::Size limit;
    reports::Size swap_limit;
  };

  void find_files();
  void apply_swap_limit(Level& level, reports::Memory& memory) const;

  OwnCgroup cgroup_;
  bool unified_ = true;
  std::vector<Level> levels_;
  reports::Size inherited_limit_;  ///< version 1 states that of ancestors which a container cannot see
};

}  // namespace blomers::subagents::kernel
