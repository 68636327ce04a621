// Measures what one cgroup uses, with all the cgroups under it.
#pragma once

#include <filesystem>
#include <string_view>

#include "reports/counter.hpp"
#include "subagents/kernel/cgroup.hpp"

namespace blomers::subagents::kernel {

class CgroupWatch {
 public:
  /// The cgroup need not exist yet, and may go and come back.
  CgroupWatch(const std::filesystem::path& root, std::string_view path);

  reports::Watched measure(Instant now);

 private:
  std::vector<std::filesystem::path> folders_;  ///< one for each controller
  CgroupCpuTime time_;
  CgroupMemory memory_;
  std::filesystem::path io_path_;
  KernelFile io_;
  Counter microseconds_;
  Counter read_;
  Counter written_;
};

}  // namespace blomers::subagents::kernel
