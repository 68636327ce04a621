// Parses the kernel's table of mounts.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace blomers::subagents::kernel {

struct Mount {
  int id = -1;
  int parent = -1;
  std::string volume;  ///< the same for every mount of one file system, such as "8:1"
  std::string root;    ///< the folder of the file system that is mounted: "/" unless this is a bind mount
  std::string point;
  std::string type;
  std::string device;
  std::string options;  ///< the file system's own
  bool read_only = false;
};

/// Reads /proc/self/mountinfo, or the older /proc/mounts, which has no ids. Skips what is malformed.
std::vector<Mount> parse_mounts(std::string_view text);

/// Whether `path` is `folder` or lies under it.
bool is_within(std::string_view path, std::string_view folder);

}  // namespace blomers::subagents::kernel
