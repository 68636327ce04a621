// The machine's memory, before the limits of any cgroup.
#pragma once

#include <filesystem>

#include "subagents/kernel/kernel_file.hpp"
#include "subagents/kernel/refresh_timer.hpp"

namespace blomers::subagents::kernel {

class MachineMemory {
 public:
  explicit MachineMemory(const std::filesystem::path& root);

  /// Without a total if it cannot be read. `limit` is that of our cgroup, if it is known.
  reports::Memory read(Instant now, reports::Size limit = {});

  const KernelFile& meminfo() const { return meminfo_; }

 private:
  std::filesystem::path root_;
  KernelFile meminfo_;
  KernelFile arcstats_;
  RefreshTimer zfs_refresh_{Seconds{60}};
  bool has_own_zfs_ = false;
};

}  // namespace blomers::subagents::kernel
