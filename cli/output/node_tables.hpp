// The result of nodes.list as tables for a terminal.
#pragma once

#include <string>

#include "core/json_fwd.hpp"

namespace blomers::cli {

/// A row for each node. Empty if there is none.
std::string node_table(const Json& nodes);

/// A row for each GPU, measured or only declared. Empty if there is none.
std::string gpu_table(const Json& nodes);

}  // namespace blomers::cli
