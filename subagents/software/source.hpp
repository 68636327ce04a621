// Lists the operating system, its packages, and the programs on a configured path.
#pragma once

#include <memory>

#include "subagents/polling/source.hpp"

namespace blomers::subagents {

std::unique_ptr<Source> make_software_source(const SourceOptions& options);

}  // namespace blomers::subagents
