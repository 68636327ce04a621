// Load on this machine's processors, memory and disks.
#pragma once

#include <filesystem>
#include <memory>

#include "simulation/load/resource_load.hpp"

namespace blomers::load {

/// Those that this process may run on.
int processor_count();

/// Within the limit of this process's cgroup.
Bytes memory_size();

/// A flow of the calling thread's processor time, in seconds.
std::unique_ptr<ResourceLoad> processor_time();

/// A stock of bytes. Throws an InputError if `most` is over nine tenths of what is available.
std::unique_ptr<ResourceLoad> resident_memory(Bytes most);

/// A flow of bytes to the device, through a file that has no name and stays under 64 MiB.
std::unique_ptr<ResourceLoad> disk_writes(const std::filesystem::path& folder);

/// A stock of bytes, in a file that has no name. Throws as `resident_memory` does.
std::unique_ptr<ResourceLoad> disk_space(const std::filesystem::path& folder, Bytes most);

}  // namespace blomers::load
