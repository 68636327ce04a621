// Parses /proc/meminfo.
#pragma once

#include <string_view>

#include "reports/values.hpp"

namespace blomers::subagents::kernel {

/// The figures that `free` shows. Before Linux 3.14, which states what is available, that is estimated.
reports::Memory parse_meminfo(std::string_view text);

}  // namespace blomers::subagents::kernel
