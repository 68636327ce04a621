// The answer to "nodes.tasks": our tasks that run on one node.
#pragma once

#include <string>

#include "core/json_fwd.hpp"
#include "scheduler/queue/state/jobs/queue.hpp"

namespace blomers::service {

Json node_tasks_json(const queue::Queue& queue, const std::string& node);

}  // namespace blomers::service
