// Owned file descriptors, and whole files read with a limit or written all at once.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "core/units.hpp"

namespace blomers {

class FileDescriptor {
 public:
  FileDescriptor() = default;
  explicit FileDescriptor(int descriptor) : descriptor_(descriptor) {}
  FileDescriptor(FileDescriptor&& other) noexcept : descriptor_(other.release()) {}
  FileDescriptor& operator=(FileDescriptor other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~FileDescriptor();

  int get() const { return descriptor_; }
  explicit operator bool() const { return descriptor_ >= 0; }
  int release() { return std::exchange(descriptor_, -1); }

 private:
  int descriptor_ = -1;
};

/// The bytes of a file; "-" is standard input. Throws an InputError that names the file if it cannot
/// be read or is larger than `limit`.
std::string read_file(const std::filesystem::path& path, Bytes limit);

/// A user's text file, as `decode_text` gives it.
std::string read_text_file(const std::filesystem::path& path, Bytes limit);

/// Writes all of `bytes` to a blocking descriptor. False, with errno set, if it cannot.
bool write_all(int descriptor, std::string_view bytes);

/// Replaces a file durably: after a crash it has the old content or the new, never a part.
void replace_file(const std::filesystem::path& path, std::string_view content,
                  std::filesystem::perms mode = std::filesystem::perms{0644});

/// Makes a service's state folder if need be, and locks it for as long as the result lives. Throws if
/// another process has the lock.
FileDescriptor claim_state_folder(const std::filesystem::path& folder);

/// Where the service `name` ("agent", "scheduler") keeps its state unless told otherwise: under
/// /var/lib/blomers for root, and under the user's XDG state folder for others.
std::filesystem::path default_state_folder(std::string_view name);

}  // namespace blomers
