#include "dispatch/supervisor/tasks/task_logs.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <tuple>

#include "core/process/system.hpp"
#include "dispatch/supervisor/tasks/task_setup.hpp"

namespace blomers::dispatch {
namespace {

/// So much can be written even if the disk fills while the task runs.
constexpr Bytes reserved = kibibytes(16);

bool is_disk_full(const std::string& path) {
  struct statvfs disk {};
  return ::statvfs(path.c_str(), &disk) == 0 && disk.f_blocks > 0 && disk.f_bavail == 0;
}

/// A write lease is granted only if no other process has the file open, as a reader of logs may, or a
/// server to which the task passed its streams.
bool is_only_descriptor(const FileDescriptor& file) {
  return ::fcntl(file.get(), F_SETLEASE, F_WRLCK) == 0 && ::fcntl(file.get(), F_SETLEASE, F_UNLCK) == 0;
}

}  // namespace

SpareLogs::SpareLogs(const Spool& spool)
    : prefix_(spool.root() / (std::string(Spool::spare_prefix) + random_token(4) + '-')) {
  std::signal(SIGIO, SIG_IGN);  // sent if a file is opened while we hold its lease
}

void SpareLogs::keep(const std::string& path) {
  constexpr std::size_t most_kept = 64;
  std::string spare = prefix_ + std::to_string(paths_.size());
  if (paths_.size() < most_kept && ::rename(path.c_str(), spare.c_str()) == 0)
    return paths_.push_back(std::move(spare));
  ::unlink(path.c_str());
}

FileDescriptor SpareLogs::take(const std::string& path) {
  if (paths_.empty()) return {};
  const std::string spare = std::move(paths_.back());
  paths_.pop_back();
  FileDescriptor file(::open(spare.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (is_only_descriptor(file) &&
      ::renameat2(AT_FDCWD, spare.c_str(), AT_FDCWD, path.c_str(), RENAME_NOREPLACE) == 0)
    return file;
  ::unlink(spare.c_str());
  return {};
}

void SpareLogs::clear() {
  for (const std::string& path : std::exchange(paths_, {})) ::unlink(path.c_str());
}

std::array<FileDescriptor, 2> TaskLogs::open(const Spool& spool, SpareLogs& spares) const {
  std::array<FileDescriptor, 2> files;
  for (std::size_t stream = 0; stream < files.size(); ++stream) {
    const std::string path = stem_ + endings[stream];
    files[stream] = spares.take(path);
    if (!files[stream])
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

std::string TaskLogs::finish(Bytes limit, SpareLogs& spares) const {
  ::unlink((stem_ + script_ending).c_str());
  std::string warning;
  for (const char* ending : endings) {
    const std::string path = stem_ + ending;
    struct stat file {};
    if (::stat(path.c_str(), &file) != 0) {
      warning = "its output was deleted from the spool";
    } else if (file.st_size == 0 && file.st_nlink == 1 && (file.st_mode & ALLPERMS) == 0600) {
      spares.keep(path);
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
