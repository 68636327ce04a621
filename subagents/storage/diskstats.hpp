// Parses /proc/diskstats.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace blomers::subagents::kernel {

/// The kernel counts in sectors of this size, whatever the device's own.
constexpr double sector_bytes = 512;

struct DiskCounts {
  std::string_view name;  ///< within the text that was parsed
  std::uint64_t reads = 0;
  std::uint64_t sectors_read = 0;
  std::uint64_t writes = 0;
  std::uint64_t sectors_written = 0;
  std::uint64_t busy_milliseconds = 0;
};

/// Reads whole disks into `disks`, whose storage it reuses. Partitions would count the same work twice,
/// and RAM disks are no storage.
void parse_diskstats(std::string_view text, std::vector<DiskCounts>& disks);

}  // namespace blomers::subagents::kernel
