#include "reports/memory_mounts.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace blomers::reports {

bool is_memory_mount(std::string_view mount_point, std::string_view device) {
  constexpr std::array<std::string_view, 8> memory_devices{"tmpfs", "devtmpfs", "ramfs", "shm",
                                                           "udev",  "devfs",    "swap",  "procfs"};
  constexpr std::array<std::string_view, 10> usual_places{
      "/dev",     "/run",      "/sys",          "/proc",        "/tmp",
      "/var/run", "/var/lock", "/var/volatile", "/lib/init/rw", "/etc/svc/volatile"};
  // Junos and FreeBSD's bsnmpd describe a mount as "/dev/da0s1a, mounted on: /" or "/, type: ufs, dev: ...".
  constexpr std::string_view mounted_on = "mounted on: ";
  if (const std::size_t at = mount_point.find(mounted_on); at != std::string_view::npos) {
    device = mount_point.substr(0, mount_point.find_first_of(":,"));
    mount_point = trim(mount_point.substr(at + mounted_on.size()));
  }
  mount_point = mount_point.substr(0, mount_point.find(", type: "));

  if (std::ranges::count(memory_devices, device) > 0) return true;
  if (device.starts_with("/dev/") || mount_point.starts_with("/run/media/")) return false;
  // Some appliances name a disk by its device file.
  if (mount_point.starts_with("/dev/"))
    return mount_point.starts_with("/dev/shm") || mount_point.starts_with("/dev/.");
  return std::ranges::any_of(usual_places, [&](std::string_view place) {
    return mount_point.starts_with(place) &&
           (mount_point.size() == place.size() || mount_point[place.size()] == '/');
  });
}

}  // namespace blomers::reports
