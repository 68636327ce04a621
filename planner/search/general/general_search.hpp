// The general search, which plans any problem under any policy.
#pragma once

#include "planner/genetic/parts.hpp"
#include "planner/model/request.hpp"

namespace blomers::planner {

model::Plan plan_general(const model::Problem& problem, const model::Request& request, const Parts& parts);

}  // namespace blomers::planner
