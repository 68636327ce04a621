#include "subagents/kernel/kernel_file.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <optional>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers::subagents::kernel {
namespace {

constexpr std::size_t largest_file = 64 << 20;

/// The kernel hands out a page of whole lines at a time, so a short read is not always the end. But one
/// that left room in its page for another line is, and that saves the read that would return nothing.
constexpr std::size_t page_less_a_line = 4096 - 1024;

/// Reads from the start into `buffer`, which only grows, and gives the length. A first read of fewer than
/// `last_below` bytes is taken as the last.
std::optional<std::size_t> read_from_start(int file, std::string& buffer, std::size_t last_below) {
  for (std::size_t filled = 0; filled < largest_file;) {
    if (filled == buffer.size()) buffer.resize(std::max<std::size_t>(filled * 2, 128));
    const std::size_t room = buffer.size() - filled;
    const ssize_t count = ::pread(file, buffer.data() + filled, room, static_cast<off_t>(filled));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return std::nullopt;
    const bool first = filled == 0;
    filled += count;
    if (count == 0 || (first && std::cmp_less(count, std::min(room, last_below)))) return filled;
  }
  errno = EFBIG;
  return std::nullopt;
}

}  // namespace

FileDescriptor open_to_read(const char* path) {
  return FileDescriptor(::open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

bool is_live(const FileDescriptor& file) {
  struct statfs system {};
  if (!file || ::fstatfs(file.get(), &system) != 0) return false;
  return system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC ||
         system.f_type == CGROUP_SUPER_MAGIC || system.f_type == CGROUP2_SUPER_MAGIC;
}

std::string read_once(const std::filesystem::path& path) {
  const FileDescriptor file = open_to_read(path.c_str());
  if (!file) return {};
  std::string text(1024, '\0');
  text.resize(read_from_start(file.get(), text, 0).value_or(0));
  return text;
}

std::vector<std::string> names_in(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  std::error_code failure;
  for (std::filesystem::directory_iterator at(folder, failure); !failure && at != end(at);
       at.increment(failure))
    names.push_back(at->path().filename());
  return names;
}

std::vector<int> process_ids(const std::filesystem::path& proc) {
  std::vector<int> ids;
  for (const std::string& name : names_in(proc)) {
    if (const std::optional<int> id = parse_number<int>(name)) ids.push_back(*id);
  }
  std::ranges::sort(ids);
  return ids;
}

KernelFile::KernelFile(const std::filesystem::path& path)
    : path_(path), file_(open_to_read(path_.c_str())), live_(is_live(file_)) {}

std::string_view KernelFile::read() {
  if (!live_ && !path_.empty()) {
    file_ = open_to_read(path_.c_str());
    if (!file_) error_ = errno;
    live_ = is_live(file_);
  }
  if (!file_) return {};
  const std::optional<std::size_t> length = read_from_start(file_.get(), buffer_, page_less_a_line);
  error_ = length ? 0 : errno;
  if (!length) live_ = false;  // a cgroup that was removed may be made again
  return {buffer_.data(), length.value_or(0)};
}

reports::Reading KernelFile::failure() const {
  if (error_ == 0) return {.status = reports::Status::failed, .error = path_ + " is not in a known format"};
  return {.status = error_ == ENOENT ? reports::Status::absent : reports::Status::failed,
          .error = "cannot read " + path_ + ": " + errno_text(error_)};
}

}  // namespace blomers::subagents::kernel
