#include "core/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "core/encoding.hpp"
#include "core/error.hpp"

namespace blomers {

FileDescriptor::~FileDescriptor() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::string read_file(const std::filesystem::path& path, Bytes limit) {
  const auto unreadable = [&] { return InputError({path.string()}, "cannot read it: " + errno_text(errno)); };
  const auto too_large = [&] {
    return InputError({path.string()}, fmt::format("it is larger than the limit of {}", format_bytes(limit)));
  };
  const FileDescriptor file(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file || ::fstat(file.get(), &status) != 0) throw unreadable();
  if (status.st_size > limit.count) throw too_large();

  // Pipes and the kernel's files state no size, so read until the end.
  std::string bytes(std::max<std::size_t>(status.st_size + 1, 4096), '\0');
  for (std::size_t filled = 0;;) {
    if (filled == bytes.size()) bytes.resize(filled * 2);
    const ssize_t count = ::read(file.get(), bytes.data() + filled, bytes.size() - filled);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw unreadable();
    filled += count;
    if (static_cast<std::int64_t>(filled) > limit.count) throw too_large();
    if (count == 0) {
      bytes.resize(filled);
      return bytes;
    }
  }
}

std::string read_text_file(const std::filesystem::path& path, Bytes limit) {
  return decode_text(read_file(path, limit), path.string());
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return true;
}

void replace_file(const std::filesystem::path& path, std::string_view content, std::filesystem::perms mode) {
  const std::string doing = "cannot write " + path.string();
  std::string draft = path.string() + ".XXXXXX";
  const FileDescriptor file(::mkostemp(draft.data(), O_CLOEXEC));
  if (!file) throw_errno(doing);
  if (::fchmod(file.get(), static_cast<mode_t>(mode)) != 0 || !write_all(file.get(), content) ||
      ::fsync(file.get()) != 0 || ::rename(draft.c_str(), path.c_str()) != 0) {
    const int cause = errno;
    ::unlink(draft.c_str());
    errno = cause;
    throw_errno(doing);
  }
  const std::filesystem::path parent = path.has_parent_path() ? path.parent_path() : ".";
  const FileDescriptor folder(::open(parent.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder) ::fsync(folder.get());
}

FileDescriptor claim_state_folder(const std::filesystem::path& folder) {
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  FileDescriptor claim(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!claim) {
    throw Error(fmt::format("cannot use the state folder {}: {}; name another with --state-dir",
                            folder.string(), failure ? failure.message() : errno_text(errno)));
  }
  if (::flock(claim.get(), LOCK_EX | LOCK_NB) != 0) {
    throw Error(fmt::format("another service is using the state folder {}; give each its own --state-dir",
                            folder.string()));
  }
  return claim;
}

std::filesystem::path default_state_folder(std::string_view name) {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  if (state != nullptr && *state == '/') return std::filesystem::path(state) / "blomers" / name;
  if (::geteuid() != 0 && home != nullptr) return std::filesystem::path(home) / ".local/state/blomers" / name;
  return std::filesystem::path("/var/lib/blomers") / name;
}

}  // namespace blomers
