// A lower bound on the makespan, so that a user knows how much is left to gain.
#pragma once

#include "planner/model/plan.hpp"

namespace blomers::planner {

/// No valid plan that places the tasks that `plan` places ends sooner. Its cost is about that of
/// sorting the tasks: the costlier bounds are left out where the problem is too large for them.
model::Time lower_bound(const model::Problem& problem, const model::Plan& plan);

}  // namespace blomers::planner
