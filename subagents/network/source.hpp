// Measures network interfaces from the kernel, and notices when they change.
#pragma once

#include <memory>

#include "subagents/polling/source.hpp"

namespace blomers::subagents {

std::unique_ptr<Source> make_network_source(const SourceOptions& options);

}  // namespace blomers::subagents
