// Measures the processors that this process may run on, from the kernel.
#pragma once

#include <memory>

#include "subagents/polling/source.hpp"

namespace blomers::subagents {

std::unique_ptr<Source> make_cpu_source(const SourceOptions& options);

}  // namespace blomers::subagents
