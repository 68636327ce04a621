#include "tests/support/small_disk.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include <fstream>

#include "core/error.hpp"
#include "core/file.hpp"

namespace blomers::test {
namespace {

void enter_mount_namespace() {
  if (::unshare(CLONE_NEWNS) == 0) return;
  const uid_t user = ::geteuid();
  const gid_t group = ::getegid();
  if (::unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) throw_errno("cannot make a mount namespace");
  std::ofstream("/proc/self/setgroups") << "deny";
  std::ofstream("/proc/self/uid_map") << fmt::format("{0} {0} 1", user);
  std::ofstream("/proc/self/gid_map") << fmt::format("{0} {0} 1", group);
}

}  // namespace

SmallDisk::SmallDisk() {
  enter_mount_namespace();
  if (::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
      ::mount("none", path().c_str(), "tmpfs", 0, "size=4m,mode=0700") != 0)
    throw_errno("cannot mount a small disk");
}

SmallDisk::~SmallDisk() {
  ::umount2(path().c_str(), MNT_DETACH);
}

void SmallDisk::fill() const {
  const FileDescriptor file(
      ::open((folder_ / "filler").c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  const std::string block(4096, 'x');
  while (write_all(file.get(), block)) {
  }
  if (errno != ENOSPC) throw_errno("cannot fill the small disk");
}

void SmallDisk::empty() const {
  std::filesystem::remove(folder_ / "filler");
}

}  // namespace blomers::test
