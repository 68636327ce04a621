// Iterated forward-backward improvement (double justification) of a plan whose tasks keep their nodes.
#pragma once

#include <optional>

#include "core/random.hpp"
#include "planner/genetic/work_budget.hpp"
#include "planner/search/builder/bookings.hpp"
#include "planner/search/reorder/subproblem.hpp"

namespace blomers::planner {

/// Each move shifts a few tasks in the list, packs all tasks as late as they fit and then as early as they
/// fit, and is kept unless the target ends later. The search ends after `depth` moves without a gain.
///
/// Gives new starts, or nothing if the problem is too large. They ignore transfers, and so must be decoded.
/// If `ignores_nodes`, tasks that hold some of the pool's resources are limited by those alone.
std::optional<model::Plan> search_forward_backward(const Instance& instance, Bookings& vacant,
                                                   const model::Plan& plan, const Target& target,
                                                   bool ignores_nodes, int depth, Random& random,
                                                   WorkBudget& budget);

}  // namespace blomers::planner
