// Baselines that take the tasks in a fixed order, and put each in the first gap of the node they pick.
#pragma once

#include "planner/baselines/list_scheduler.hpp"

namespace blomers::planner::baselines {

model::Plan round_robin(ListScheduler& scheduler);

model::Plan least_used(ListScheduler& scheduler);

/// Heterogeneous earliest finish time, with insertion (Topcuoglu, Hariri and Wu).
model::Plan heft(ListScheduler& scheduler);

}  // namespace blomers::planner::baselines
