// Reads files under /proc and /sys, or copies of them, with as few system calls as can be.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/file.hpp"
#include "reports/report.hpp"

namespace blomers::subagents::kernel {

/// Opens for reading, without waiting if `path` turns out to be a pipe.
FileDescriptor open_to_read(const char* path);

/// Whether the running kernel makes this file's text, so that a descriptor stays current and has events.
bool is_live(const FileDescriptor& file);

/// The text of a file that is seldom needed; empty if it cannot be read. At most 64 MiB.
std::string read_once(const std::filesystem::path& path);

/// The names in a folder, in no order; none if it cannot be read.
std::vector<std::string> names_in(const std::filesystem::path& folder);

/// The processes in a /proc, by rising ID.
std::vector<int> process_ids(const std::filesystem::path& proc);

/// A file that is read again and again, in lines of less than 1 KiB. A live one stays open and mostly costs
/// one `pread`. Any other is opened each time, since it may have been replaced.
class KernelFile {
 public:
  KernelFile() = default;
  explicit KernelFile(const std::filesystem::path& path);

  /// The present text, valid until the next call; empty if it cannot be read.
  std::string_view read();

  bool live() const { return live_; }

  /// The reading to give when `read` gave nothing of use: absent if there is no file, else failed.
  reports::Reading failure() const;

 private:
  std::string path_;
  FileDescriptor file_;
  std::string buffer_;
  int error_ = 0;
  bool live_ = false;
};

}  // namespace blomers::subagents::kernel
