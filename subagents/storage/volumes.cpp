#include "subagents/storage/volumes.hpp"

#include <algorithm>
#include <initializer_list>
#include <map>
#include <tuple>

#include "subagents/kernel/fields.hpp"
#include "subagents/kernel/item_name.hpp"

namespace blomers::subagents::kernel {
namespace {

constexpr std::string_view pseudo_types =
    "autofs,binder,binfmt_misc,bpf,cgroup,cgroup2,configfs,cpuset,debugfs,devpts,devtmpfs,efivarfs,"
    "fuse.gvfsd-fuse,fuse.lxcfs,fuse.portal,fuse.snapfuse,fusectl,hugetlbfs,mqueue,nfsd,nsfs,proc,pstore,"
    "ramfs,"
    "resctrl,rootfs,rpc_pipefs,securityfs,selinuxfs,sysfs,tracefs,usbfs";

/// Those that state their size from the kernel's memory. Any other is taken as able to hang.
constexpr std::string_view local_types =
    "bcachefs,btrfs,erofs,exfat,ext2,ext3,ext4,f2fs,iso9660,jfs,ntfs3,overlay,reiserfs,squashfs,tmpfs,udf,"
    "vfat,"
    "xfs,zfs";

bool is_pseudo(const Mount& mount) {
  if (lists(pseudo_types, mount.type)) return mount.point != "/";
  if (mount.type == "squashfs") return mount.point.find("/snap/") != std::string::npos;
  if (mount.type != "tmpfs" || mount.point == "/dev/shm") return false;
  return is_within(mount.point, "/dev") || is_within(mount.point, "/proc") ||
         is_within(mount.point, "/sys") || is_within(mount.point, "/run/credentials");
}

/// An overlay only shows the space of the file system under it, and a container's own mounts come and go
/// with it. A volume with a disk of its own is neither.
bool belongs_to_container(const Mount& mount) {
  if (mount.point == "/") return false;
  const auto is_under = [&](std::initializer_list<std::string_view> folders) {
    return std::ranges::any_of(
        folders, [&](std::string_view folder) { return mount.point.find(folder) != std::string::npos; });
  };
  if (lists("overlay,overlayfs,aufs,fuse.fuse-overlayfs,fuse-overlayfs", mount.type)) return true;
  if (mount.type == "tmpfs")
    return is_under({"/containers/", "/overlay-containers/", "/containerd/", "/kubelet/pods/"});
  return is_under({"/docker/zfs/graph/", "/docker/devicemapper/mnt/"});
}

/// The host of "host:/export" or "//host/share", or else the file system itself.
std::string server_of(const Mount& mount) {
  std::string_view device = mount.device;
  if (device.starts_with("//")) return std::string(device.substr(0, device.find('/', 2)));
  const std::size_t colon = device.rfind(':');
  return colon == std::string_view::npos ? "device " + mount.volume
                                         : std::string(device.substr(0, colon + 1));
}

/// "/a" of "/a/b", and "/" of "/a".
std::string_view folder_above(std::string_view path) {
  return path.substr(0, std::max<std::size_t>(path.rfind('/'), 1));
}

class MountTree {
 public:
  explicit MountTree(const std::vector<Mount>& mounts) {
    for (const Mount& mount : mounts) {
      if (mount.id >= 0) by_id_[mount.id] = &mount;
    }
    for (const Mount& mount : mounts) {
      const Mount*& top = top_[mount.point];
      if (top == nullptr || !descends_from(*top, mount)) top = &mount;
    }
  }

  /// The table is in order of mounting, except that a mount that was moved may precede its parent.
  bool is_hidden(const Mount& mount) const {
    if (top_at(mount.point) != &mount) return true;
    for (std::string_view path = folder_above(mount.point); path.size() > 1; path = folder_above(path)) {
      const Mount* above = top_at(path);
      if (above != nullptr && above > &mount && !descends_from(mount, *above)) return true;
    }
    return false;
  }

  /// The deepest mount on the way to `path` that is `wanted`.
  template <class Predicate>
  const Mount* deepest(std::string_view path, Predicate wanted) const {
    for (;; path = folder_above(path)) {
      const Mount* mount = top_at(path);
      if (mount != nullptr && wanted(*mount)) return mount;
      if (path.size() <= 1) return nullptr;
    }
  }

 private:
  const Mount* top_at(std::string_view point) const {
    const auto found = top_.find(point);
    return found == top_.end() ? nullptr : found->second;
  }

  bool descends_from(const Mount& mount, const Mount& ancestor) const {
    constexpr int deepest_nesting = 64;  // and the end of any cycle
    const Mount* step = &mount;
    for (int depth = 0; depth < deepest_nesting && step != &ancestor; ++depth) {
      const auto parent = by_id_.find(step->parent);
      if (parent == by_id_.end()) return false;
      step = parent->second;
    }
    return step == &ancestor;
  }

  std::map<int, const Mount*> by_id_;
  std::map<std::string_view, const Mount*> top_;
};

/// Among equals the earliest is kept, so that a new bind mount never renames a file system.
bool is_better_name(const Mount& mount, const Mount& rival) {
  return std::tuple(mount.point != "/", mount.root.size()) <
         std::tuple(rival.point != "/", rival.root.size());
}

}  // namespace

std::vector<Volume> choose_volumes(const std::vector<Mount>& mounts, std::string_view work_folder) {
  const MountTree tree(mounts);
  const Mount* work =
      work_folder.starts_with('/')
          ? tree.deepest(work_folder, [&](const Mount& mount) { return !tree.is_hidden(mount); })
          : nullptr;
  std::map<std::string_view, const Mount*> chosen;
  for (const Mount& mount : mounts) {
    if (is_pseudo(mount) || (&mount != work && belongs_to_container(mount)) || tree.is_hidden(mount))
      continue;
    const Mount*& best = chosen[mount.volume];
    if (best == nullptr || is_better_name(mount, *best)) best = &mount;
  }

  std::vector<Volume> volumes;
  for (const auto& [id, mount] : chosen) {
    const Mount* remote = tree.deepest(mount->point, [](const Mount& step) {
      return !lists(local_types, step.type) && !lists(pseudo_types, step.type);
    });
    volumes.push_back({.description = {.name = item_name(mount->point),
                                       .device = item_name(mount->device),
                                       .type = mount->type,
                                       .read_only = mount->read_only,
                                       .holds_work_folder = work != nullptr && work->volume == id},
                       .id = mount->volume,
                       .point = mount->point,
                       .server = remote == nullptr ? "" : server_of(*remote)});
  }
  std::ranges::sort(volumes, {},
                    [](const Volume& volume) -> const std::string& { return volume.description.name; });
  return volumes;
}

}  // namespace blomers::subagents::kernel
