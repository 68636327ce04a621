// The methods "devices.*", which are passed on to the agent that polls the device. The scheduler keeps and
// logs none of the credentials that pass through them.
#pragma once

#include "scheduler/nodes/methods/agent_changes.hpp"

namespace blomers::service {

/// What they are given must outlive the methods.
void add_device_methods(wire::Methods& methods, nodes::LivePool& pool, AgentChanges& changes);

}  // namespace blomers::service
