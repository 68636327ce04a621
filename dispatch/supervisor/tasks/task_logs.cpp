#include "dispatch/supervisor/tasks/task_logs.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <tuple>

#include "dispatch/supervisor/tasks/task_setup.hpp"

namespace blomers::dispatch {
namespace {

/// So much can be written even if the disk fills while the task runs.
constexpr Bytes reserved = kibibytes(16);

bool is_disk_full(const std::string& path) {
  struct statvfs disk {};
  return ::statvfs(path.c_str(), &disk) == 0 && disk.f_blocks > 0 && disk.f_bavail == 0;
}

}  // namespace

std::array<FileDescriptor, 2> TaskLogs::open(const Spool& spool) const {
  std::array<FileDescriptor, 2> files;
  for (std::size_t stream = 0; stream < files.size(); ++stream) {
    const std::string path = stem_ + endings[stream];
    files[stream] = FileDescriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
    if (!files[stream]) spool.fail_write(path);
    // Not every file system can set space aside.
    if (::fallocate(files[stream].get(), FALLOC_FL_KEEP_SIZE, 0, reserved.count) != 0 &&
        (errno == ENOSPC || errno == EDQUOT))
      spool.fail_write(path);
  }
  return files;
}

Bytes TaskLogs::size() const {
  Bytes total;
  for (const char* ending : endings) {
    struct stat file {};
    if (::stat((stem_ + ending).c_str(), &file) == 0) total.count += file.st_size;
  }
  return total;
}

std::string TaskLogs::finish(Bytes limit) const {
  ::unlink((stem_ + script_ending).c_str());
  std::string warning;
  for (const char* ending : endings) {
    const std::string path = stem_ + ending;
    struct stat file {};
    if (::stat(path.c_str(), &file) != 0) {
      warning = "its output was deleted from the spool";
    } else if (file.st_size == 0) {
      ::unlink(path.c_str());
    } else {
      if (file.st_size >= reserved.count && is_disk_full(path))
        warning = "the spool is full, so its output may be cut short";
      // This also gives back the space that was set aside.
      std::ignore = ::truncate(path.c_str(), std::min<off_t>(file.st_size, limit.count));
    }
  }
  return warning;
}

}  // namespace blomers::dispatch
