// This machine as a node, without an agent.
#pragma once

#include "scheduler/nodes/node_registry.hpp"

namespace blomers::dispatch {

/// Measures it once, and offers the whole of it: its user has asked for the work to run here and now.
void enter_this_machine(nodes::NodeRegistry& registry);

}  // namespace blomers::dispatch
