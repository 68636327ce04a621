// This machine as a node, without an agent.
#pragma once

#include "scheduler/nodes/node_registry.hpp"

namespace blomers::dispatch {

/// Measures it once, and offers the whole of it: its user has asked for the work to run here and now.
void enter_this_machine(nodes::NodeRegistry& registry);

/// Adds its GPUs, which can take seconds. They are those of the user's own CUDA_VISIBLE_DEVICES if that is
/// set; otherwise those that nobody is using, or all of them if there is no such one.
void enter_this_machines_gpus(nodes::NodeRegistry& registry);

}  // namespace blomers::dispatch
