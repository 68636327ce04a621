// The names of users, and their I/O as systemd's slices count it.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "subagents/kernel/process_parsers.hpp"
#include "subagents/kernel/refresh_timer.hpp"

namespace blomers::subagents::kernel {

/// Remembers names for an hour, since each may cost a question to a directory server.
class UserNames {
 public:
  explicit UserNames(std::filesystem::path root) : root_(std::move(root)) {}

  /// The number, if it has no name.
  const std::string& of(uid_t user, Instant now);

 private:
  std::string look_up(uid_t user) const;

  std::filesystem::path root_;
  std::map<uid_t, std::string> names_;
  RefreshTimer refresh_{Seconds{3600}};
};

/// Unlike a process's I/O, anyone may read a cgroup's. It is there only if I/O accounting is on.
class SliceIo {
 public:
  explicit SliceIo(const std::filesystem::path& root);

  /// What each user's slice has read and written since the last call.
  std::map<uid_t, IoBytes> advance();

 private:
  std::filesystem::path slices_;
  std::map<uid_t, IoBytes> totals_;
};

}  // namespace blomers::subagents::kernel
