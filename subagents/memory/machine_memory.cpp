#include "subagents/memory/machine_memory.hpp"

#include <algorithm>

#include "subagents/kernel/mounts.hpp"
#include "subagents/memory/meminfo.hpp"

namespace blomers::subagents::kernel {
namespace {

/// LXC mounts the container's own figures over the kernel's.
bool has_replaced_meminfo(const std::filesystem::path& root) {
  return std::ranges::count(parse_mounts(read_once(root / "proc/self/mountinfo")), "/proc/meminfo",
                            &Mount::point) > 0;
}

}  // namespace

MachineMemory::MachineMemory(const std::filesystem::path& root)
    : root_(root), meminfo_(root / "proc/meminfo"), arcstats_(root / "proc/spl/kstat/zfs/arcstats") {}

reports::Memory MachineMemory::read(Instant now, reports::Size limit) {
  reports::Memory memory = parse_meminfo(meminfo_.read());
  if (zfs_refresh_.due(now)) has_own_zfs_ = !arcstats_.read().empty() && !has_replaced_meminfo(root_);
  // If the total is the limit, these are a container's figures, and the host's cache is no part of them.
  if (has_own_zfs_ && limit != memory.total) add_zfs_cache(arcstats_.read(), memory);
  return memory;
}

}  // namespace blomers::subagents::kernel
