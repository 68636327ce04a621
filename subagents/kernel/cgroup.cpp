#include "subagents/kernel/cgroup.hpp"

#include "subagents/kernel/fields.hpp"
#include "subagents/kernel/mounts.hpp"

namespace blomers::subagents::kernel {

std::optional<std::filesystem::path> Hierarchy::folder_of(std::string_view path) const {
  if (!is_within(path, top)) return std::nullopt;
  std::filesystem::path found = folder;
  for (const std::string_view name : split(path.substr(top.size()), "/")) {
    if (name == "..") return std::nullopt;
    found /= name;
  }
  return found;
}

Hierarchy find_hierarchy(const std::filesystem::path& root, std::string_view controller) {
  std::optional<Hierarchy> found;
  for (const Mount& mount : parse_mounts(read_once(root / "proc/self/mountinfo"))) {
    const bool unified = mount.type == "cgroup2";
    if (!unified && !(mount.type == "cgroup" && lists(mount.options, controller))) continue;
    // A controller that has a tree of its own is missing from the unified one.
    if (found && (unified || !found->unified)) continue;
    found = Hierarchy{unified, root / std::filesystem::path(mount.point).relative_path(), mount.root};
  }
  if (found) return *found;

  const std::filesystem::path usual = root / "sys/fs/cgroup";
  std::error_code ignored;
  if (is_directory(usual / controller, ignored)) return {false, usual / controller};
  if (lists("cpu,cpuacct", controller) && is_directory(usual / "cpu,cpuacct", ignored)) {
    return {false, usual / "cpu,cpuacct"};
  }
  return {true, usual};
}

std::string_view parse_membership(std::string_view text, std::string_view controller) {
  std::string_view unified = "/";
  while (!text.empty()) {
    std::string_view line = take_line(text);
    const std::string_view number = take_until(line, ':');
    if (lists(take_until(line, ':'), controller)) return line;
    if (number == "0") unified = line;
  }
  return unified;
}

CgroupCpuTime::CgroupCpuTime(const std::filesystem::path& folder, bool unified)
    : file_(folder / (unified ? "cpu.stat" : "cpuacct.usage")), unified_(unified) {}

std::optional<std::uint64_t> CgroupCpuTime::microseconds() {
  if (unified_) return number_after(file_.read(), "usage_usec");
  const std::optional<std::uint64_t> nanoseconds = first_number(file_.read());
  return nanoseconds ? std::optional(*nanoseconds / 1000) : std::nullopt;
}

CgroupMemory::CgroupMemory(const std::filesystem::path& folder, bool unified)
    : usage_(folder / (unified ? "memory.current" : "memory.usage_in_bytes")),
      statistics_(folder / "memory.stat"),
      unified_(unified) {}

std::optional<CgroupMemory::Use> CgroupMemory::read() {
  const std::optional<Bytes> usage = size_of(first_number(usage_.read()));
  if (!usage) return std::nullopt;
  const std::string_view statistics = statistics_.read();
  const std::optional<Bytes> idle_cache =
      size_of(number_after(statistics, unified_ ? "inactive_file" : "total_inactive_file"));
  return Use{.needed = std::max(*usage - idle_cache.value_or(Bytes{}), Bytes{}),
             .cached = size_of(number_after(statistics, unified_ ? "file" : "total_cache"))};
}

OwnCgroup::OwnCgroup(std::filesystem::path root)
    : root_(std::move(root)), file_(root_ / "proc/self/cgroup") {}

bool OwnCgroup::moved() {
  const std::string_view membership = file_.read();
  if (file_.live() && membership == membership_) return false;
  membership_ = membership;
  return true;
}

OwnCgroup::Ancestry OwnCgroup::ancestry(std::string_view controller) const {
  const Hierarchy hierarchy = find_hierarchy(root_, controller);
  Ancestry ancestry{.unified = hierarchy.unified};
  std::filesystem::path folder =
      hierarchy.folder_of(parse_membership(membership_, controller)).value_or(hierarchy.folder);
  for (; folder.native().size() > hierarchy.folder.native().size(); folder = folder.parent_path()) {
    ancestry.folders.push_back(folder);
  }
  ancestry.folders.push_back(hierarchy.folder);
  return ancestry;
}

}  // namespace blomers::subagents::kernel
