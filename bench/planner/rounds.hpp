// Searches as the scheduler service does after a change: in rounds, each from the plan in force.
#pragma once

#include "core/clock.hpp"
#include "planner/genetic/parts.hpp"
#include "planner/model/conversion/named_problem.hpp"
#include "planner/model/request.hpp"

namespace blomers::bench {

/// Rounds last 0.25 to 4 s, and carry the population on. Each plan that comes into force goes to
/// `request.progress`, and its jobs' ends become promises. It ends when `request.stop` says so, or after a
/// round of 2 s or more that gained nothing. `named` must have an earlier plan.
model::Plan search_in_rounds(model::NamedProblem named, const model::Request& request,
                             const planner::Parts& parts, const Clock& clock);

}  // namespace blomers::bench
