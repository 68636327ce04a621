// Baselines that take the tasks in a fixed order, and put each in the first gap of the node they pick.
#pragma once

#include "planner/baselines/list_scheduler.hpp"

namespace blomers::planner::baselines {

model::Plan round_robin(Draft& draft);

model::Plan least_used(Draft& draft);

/// Heterogeneous earliest finish time, with insertion (Topcuoglu, Hariri and Wu).
model::Plan heft(Draft& draft);

}  // namespace blomers::planner::baselines
