// Parses /proc/meminfo, and ZFS's account of its cache.
#pragma once

#include <string_view>

#include "reports/values.hpp"

namespace blomers::subagents::kernel {

/// The figures that `free` shows. What is available is estimated if the kernel does not state it, or states
/// what cannot be true. No part is larger than its total.
reports::Memory parse_meminfo(std::string_view text);

/// Counts as available what ZFS's cache (ARC) holds above its floor. ZFS gives that up on demand, but the
/// kernel counts it as used. `arcstats` is the text of /proc/spl/kstat/zfs/arcstats.
void add_zfs_cache(std::string_view arcstats, reports::Memory& memory);

}  // namespace blomers::subagents::kernel
