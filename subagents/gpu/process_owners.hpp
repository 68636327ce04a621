// Tells which of the processes on a GPU belong to blomers' tasks.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string_view>

#include "reports/values.hpp"

namespace blomers::subagents {

struct GpuProcess {
  unsigned pid = 0;
  reports::Size memory;
  bool draws = false;  ///< it has a graphics context too, as a browser or a desktop does
};

/// The parent's ID in /proc/PID/stat.
std::optional<unsigned> parse_parent(std::string_view stat);

/// Sets the GPU's counts of processes and its tasks' memory. A process is a task's if it descends from a
/// supervisor, which anyone can see in `root`/proc.
void attribute_processes(std::span<const GpuProcess> processes, const std::filesystem::path& root,
                         reports::Gpu& gpu);

}  // namespace blomers::subagents
