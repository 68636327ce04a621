// The source of the resource `processes`: who uses the most processor time, memory and I/O.
#pragma once

#include <memory>

#include "subagents/polling/source.hpp"

namespace blomers::subagents {

std::unique_ptr<Source> make_processes_source(const SourceOptions& options);

}  // namespace blomers::subagents
