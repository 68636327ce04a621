// Reads the counters of every process from /proc. It never opens a command line or an environment.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/units.hpp"
#include "subagents/kernel/process_parsers.hpp"

namespace blomers::subagents::kernel {

struct ScannedProcess {
  int pid = 0;
  int parent = 0;
  int group = 0;
  int session = 0;
  uid_t user = 0;
  std::string name;
  bool ended = false;  ///< and not yet reaped
  bool blocked = false;
  std::uint64_t start_tick = 0;
  std::uint64_t ticks = 0;
  std::uint64_t reaped_ticks = 0;
  std::optional<IoBytes> io;  ///< empty if the kernel hides it from us
  Bytes resident;
  Bytes shared;  ///< the part that is files or shared memory; read only for large processes
};

/// By rising ID.
std::vector<ScannedProcess> scan_processes(const std::filesystem::path& proc);

}  // namespace blomers::subagents::kernel
