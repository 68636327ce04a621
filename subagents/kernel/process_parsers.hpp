// Parses what the kernel says of one process, and of one cgroup's I/O.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace blomers::subagents::kernel {

struct ProcessStat {
  std::string_view name;  ///< within the text that was parsed; the kernel cuts it to `longest_process_name`
  bool ended = false;     ///< and not yet reaped
  std::uint64_t ticks = 0;
  std::uint64_t start_tick = 0;  ///< tells apart processes that have had the same ID
  std::uint64_t resident_pages = 0;
  int parent = 0;
  int group = 0;
  int session = 0;
  bool blocked = false;  ///< in an uninterruptible wait
  bool kernel_thread = false;
  std::uint64_t reaped_ticks = 0;  ///< all that the children which it has waited for had used
};

constexpr std::size_t longest_process_name = 15;

/// Reads /proc/PID/stat.
std::optional<ProcessStat> parse_process_stat(std::string_view text);

struct IoBytes {
  std::uint64_t read = 0;
  std::uint64_t written = 0;
};

/// Reads /proc/PID/io, which includes the children that the process has waited for.
std::optional<IoBytes> parse_process_io(std::string_view text);

/// Sums a cgroup's io.stat, or its blkio.throttle.io_service_bytes under version 1, over devices.
IoBytes parse_cgroup_io(std::string_view text);

}  // namespace blomers::subagents::kernel
