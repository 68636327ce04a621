// Whether a node is there to take work, or only to be watched.
#pragma once

#include <string_view>

namespace blomers::reports {

/// A node whose role is not stated takes work. The numbers are stored.
enum class NodeRole { unstated = 0, compute = 1, monitor = 2 };

/// Empty for `unstated`.
std::string_view name_of(NodeRole role);

/// Reads "compute" or "monitor". Throws an InputError.
NodeRole parse_node_role(std::string_view text);

}  // namespace blomers::reports
