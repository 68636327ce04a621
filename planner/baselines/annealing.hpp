// Simulated annealing over the order of the tasks and the node of each, on one thread.
#pragma once

#include "planner/baselines/list_scheduler.hpp"

namespace blomers::planner::baselines {

/// Starts from HEFT's plan, and cools geometrically over `request.generations` moves if that is set,
/// or else over the time budget.
model::Plan anneal(ListScheduler& scheduler, const model::Request& request);

}  // namespace blomers::planner::baselines
