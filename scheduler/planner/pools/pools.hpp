// The general search, which plans any problem under any policy.
#pragma once

#include "scheduler/model/request.hpp"
#include "scheduler/planner/memetic/parts.hpp"

namespace blomers::planner {

model::Plan plan_pool(const model::Problem& problem, const model::Request& request, const Parts& parts);

}  // namespace blomers::planner
