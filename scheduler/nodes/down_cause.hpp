// Why a node is down, in the words of whoever found out.
#pragma once

#include <string>

#include "scheduler/nodes/node_registry.hpp"

namespace blomers::nodes {

/// The error of the connection to its agent or, if that is up, of its processors' or memory's report, such
/// as a device's "wrong credentials: ...". Empty if neither has failed.
std::string down_cause(const LiveNode& node, const NodeRegistry& registry);

}  // namespace blomers::nodes
