// The textbook algorithms, for comparison. Each keeps every constraint, and ignores the policy.
#pragma once

#include "planner/model/request.hpp"

namespace blomers::planner {

/// Runs `request.algorithm`, which is not the memetic one. If the stop rule fires before a list
/// heuristic has finished, the rest is placed in fast mode. The plan's lower bound is left at 0.
model::Plan plan_baseline(const model::Problem& problem, const model::Request& request);

}  // namespace blomers::planner
