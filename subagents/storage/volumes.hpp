// Picks, from all the mounts, the one through which each real file system is reported.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/values.hpp"
#include "subagents/kernel/mounts.hpp"

namespace blomers::subagents::kernel {

struct Volume {
  reports::FileSystem description;  ///< without sizes
  std::string id;
  std::string point;  ///< as the kernel has it, which need not be UTF-8
  /// The host or FUSE daemon that serves it or a folder above it. Empty if it is local, and so cannot hang.
  std::string server;
};

/// Leaves out pseudo file systems, those of containers, mounts that others hide, and bind mounts of what is
/// already listed.
std::vector<Volume> choose_volumes(const std::vector<Mount>& mounts, std::string_view work_folder);

}  // namespace blomers::subagents::kernel
