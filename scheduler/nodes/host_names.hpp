// Whether a node is the machine on which a dispatcher runs.
#pragma once

#include <string>

#include "scheduler/nodes/node_registry.hpp"

namespace blomers::nodes {

/// A name may be the short form of another, as "n1" is of "n1.lyon", unless that could mean two nodes.
/// A node whose own agent is on loopback is the scheduler's machine, whatever its name.
bool is_host(const NodeRegistry& registry, const std::string& node, const std::string& host,
             bool host_runs_scheduler);

}  // namespace blomers::nodes
