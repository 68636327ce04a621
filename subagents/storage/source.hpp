// Measures file systems and disks from the kernel, and notices when they come and go.
#pragma once

#include <memory>

#include "subagents/polling/source.hpp"

namespace blomers::subagents {

std::unique_ptr<Source> make_storage_source(const SourceOptions& options);

}  // namespace blomers::subagents
