// Measures memory and swap from the kernel, within the limits of this process's cgroup.
#pragma once

#include <memory>

#include "subagents/polling/source.hpp"

namespace blomers::subagents {

std::unique_ptr<Source> make_memory_source(const SourceOptions& options);

}  // namespace blomers::subagents
