// Follows the table of mounts, and measures each real file system in it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "subagents/kernel/kernel_file.hpp"
#include "subagents/kernel/refresh_timer.hpp"
#include "subagents/storage/space.hpp"
#include "subagents/storage/volumes.hpp"

namespace blomers::subagents::kernel {

class FileSystems {
 public:
  FileSystems(const std::filesystem::path& root, const std::filesystem::path& work_folder);

  std::vector<reports::FileSystem> measure(Instant now);

  /// Polls as POLLPRI when the table changes, after which call `note_change`. Not open under a copied tree.
  const FileDescriptor& changes() const { return changes_; }
  void note_change() { table_refresh_.request(); }

  bool has_table() const { return has_table_; }

 private:
  struct Known {
    Volume volume;
    std::string path;  ///< the mount point under the root
    Space space;
  };

  void read_table();
  void read_remote_space();

  std::filesystem::path root_;
  std::string work_folder_;
  FileDescriptor changes_;
  bool has_table_ = false;
  RefreshTimer table_refresh_{Seconds{300}};  // a file system that turns read-only on errors raises no event
  RefreshTimer remote_refresh_{Seconds{4.5}};
  std::vector<Known> known_;
  RemoteSpace remote_;
};

}  // namespace blomers::subagents::kernel
