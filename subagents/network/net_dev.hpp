// Parses /proc/net/dev.
#pragma once

#include <string_view>
#include <vector>

#include "reports/values.hpp"

namespace blomers::subagents::kernel {

/// Each interface's name and counters. `expected` is a guess at their number.
std::vector<reports::Interface> parse_net_dev(std::string_view text, std::size_t expected = 0);

}  // namespace blomers::subagents::kernel
