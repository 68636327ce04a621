// Finds the folders of a control group, under version 1 or 2 or a mix of both.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "subagents/kernel/kernel_file.hpp"

namespace blomers::subagents::kernel {

/// Where one controller's tree of cgroups is mounted.
struct Hierarchy {
  bool unified = true;  ///< version 2
  std::filesystem::path folder;
  std::string top = "/";  ///< the cgroup that `folder` is; in a container, often its own

  /// The folder of the cgroup at `path`, unless that is outside what is mounted.
  std::optional<std::filesystem::path> folder_of(std::string_view path) const;
};

/// `controller` has its version 1 name: "cpu", "cpuacct", "cpuset", "memory" or "blkio". Without a table
/// of mounts, the usual places under sys/fs/cgroup are assumed.
Hierarchy find_hierarchy(const std::filesystem::path& root, std::string_view controller);

/// A process's cgroup for `controller`, from the text of /proc/self/cgroup.
std::string_view parse_membership(std::string_view text, std::string_view controller);

/// The processor time that a cgroup has used.
class CgroupCpuTime {
 public:
  CgroupCpuTime() = default;
  CgroupCpuTime(const std::filesystem::path& folder, bool unified);

  std::optional<std::uint64_t> microseconds();

 private:
  KernelFile file_;
  bool unified_ = true;
};

/// The memory that a cgroup holds.
class CgroupMemory {
 public:
  struct Use {
    Bytes needed;  ///< without the file cache that has not been used lately, which the kernel drops first
    std::optional<Bytes> cached;
  };

  CgroupMemory() = default;
  CgroupMemory(const std::filesystem::path& folder, bool unified);

  std::optional<Use> read();

 private:
  KernelFile usage_;
  KernelFile statistics_;
  bool unified_ = true;
};

/// This process's own cgroup, to which it can be moved while it runs.
class OwnCgroup {
 public:
  explicit OwnCgroup(std::filesystem::path root);

  /// Whether `lineage` may have changed since the last call.
  bool moved();

  struct Ancestry {
    bool unified = true;
    std::vector<std::filesystem::path>
        folders;  ///< the cgroup's, then its ancestors', whose limits bind it too
  };
  Ancestry ancestry(std::string_view controller) const;

 private:
  std::filesystem::path root_;
  KernelFile file_;
  std::string membership_;
};

}  // namespace blomers::subagents::kernel
