#include "subagents/storage/source.hpp"

#include <linux/netlink.h>

#include "subagents/kernel/netlink.hpp"
#include "subagents/kernel/pressure.hpp"
#include "subagents/storage/disks.hpp"
#include "subagents/storage/file_systems.hpp"

namespace blomers::subagents::kernel {
namespace {

class KernelStorage final : public Source {
 public:
  explicit KernelStorage(const SourceOptions& options)
      : root_(options.root),
        file_systems_(root_, options.work_folder),
        disks_(root_),
        pressure_(root_, "io") {
    constexpr std::uint32_t from_kernel = 1;  // udev repeats the events on group 2
    if (disks_.live()) device_events_ = open_netlink(NETLINK_KOBJECT_UEVENT, from_kernel);
  }

  reports::Reading sample(Instant now) override {
    // Disks come first, since a dead mount can delay what follows it and so falsify `now`.
    reports::Storage storage{.disks = disks_.measure(now), .pressure = pressure_.read(now)};
    storage.file_systems = file_systems_.measure(now);
    if (!file_systems_.has_table() && storage.disks.empty()) {
      return {.status = reports::Status::absent,
              .error = "there is no table of mounts or disks under " + (root_ / "proc").string()};
    }
    return {std::move(storage)};
  }

  void add_poll_fds(std::vector<pollfd>& poll_fds) override {
    if (file_systems_.changes()) poll_fds.push_back({.fd = file_systems_.changes().get(), .events = POLLPRI});
    if (device_events_) poll_fds.push_back({.fd = device_events_.get(), .events = POLLIN});
    pressure_.add_poll_fds(poll_fds);
  }

  Wake on_ready(const pollfd& poll_fd) override {
    if (poll_fd.fd == file_systems_.changes().get()) {
      file_systems_.note_change();
      return Wake::sample;
    }
    if (poll_fd.fd != device_events_.get()) return pressure_.on_ready(poll_fd);
    if (!drain_netlink(device_events_, "SUBSYSTEM=block")) return Wake::ignore;
    disks_.note_change();
    return Wake::sample;
  }

 private:
  std::filesystem::path root_;
  FileSystems file_systems_;
  Disks disks_;
  PressureGauge pressure_;
  FileDescriptor device_events_;
};

}  // namespace
}  // namespace blomers::subagents::kernel

std::unique_ptr<blomers::subagents::Source> blomers::subagents::make_storage_source(
    const SourceOptions& options) {
  return std::make_unique<kernel::KernelStorage>(options);
}
