// Measures named processes and cgroups.
#pragma once

#include <memory>

#include "subagents/polling/source.hpp"

namespace blomers::subagents {

std::unique_ptr<Source> make_watch_source(const SourceOptions& options);

}  // namespace blomers::subagents
