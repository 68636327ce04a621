// The search for independent tasks on machines that run one task at a time.
#pragma once

#include <optional>

#include "planner/genetic/parts.hpp"
#include "planner/model/request.hpp"

namespace blomers::planner {

/// Minimises the makespan (R||Cmax), ignoring `request.earlier`. Empty if the problem has another structure.
std::optional<model::Plan> plan_independent(const model::Problem& problem, const model::Request& request,
                                            const Parts& parts = {});

}  // namespace blomers::planner
