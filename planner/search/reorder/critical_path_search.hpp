// Shortens any plan by the shop's tabu search, with the lanes of its nodes as the machines.
#pragma once

#include <optional>

#include "core/random.hpp"
#include "planner/genetic/work_budget.hpp"
#include "planner/search/builder/bookings.hpp"
#include "planner/search/reorder/subproblem.hpp"

namespace blomers::planner {

/// The most pairs of a task and a lane that it could use.
inline constexpr std::size_t most_lane_choices = 100'000;

/// Gives new nodes and starts, or nothing if the plan has no such form. They ignore transfers and the pool's
/// resources, and so must be decoded. The search ends after `depth` moves without a gain.
/// If `ignores_nodes`, a task that holds just one of the pool's resources runs in the lanes of that instead.
std::optional<model::Plan> search_critical_path(const Instance& instance, Bookings& vacant,
                                                const model::Plan& plan, const Target& target,
                                                bool ignores_nodes, int depth, Random& random,
                                                WorkBudget& budget);

/// Plans the same lanes anew by priority dispatching, as `shop::dispatch` does. It ignores due times too.
std::optional<model::Plan> dispatch_to_lanes(const Instance& instance, const model::Plan& plan,
                                             bool ignores_nodes, double noise, Random& random,
                                             WorkBudget& budget);

}  // namespace blomers::planner
