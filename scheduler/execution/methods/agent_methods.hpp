// The scheduler's side of the agents' methods "tasks.*".
#pragma once

#include "scheduler/execution/methods/owner_links.hpp"
#include "scheduler/execution/task_execution.hpp"

namespace blomers::service {

/// `key_for` gives the secret by which the agent at an address knows this scheduler.
void watch_agents_tasks(nodes::AgentLinks& links, TaskExecution& execution, OwnerLinks& owners,
                        std::function<std::string(const std::string& address)> key_for);

}  // namespace blomers::service
