// Applies what nodes' owners and the site have laid down to orders and to running attempts.
#pragma once

#include "scheduler/execution/attempts.hpp"

namespace blomers::service {

/// For an order on a pool's node. With `enforced`, the memory that it asked for becomes its limit.
void apply_node_policy(orders::Order& order, nodes::LivePool& pool, bool enforced);

/// Outside its owner's hours, a node's agent has tasks frozen. This stops the restartable ones that no agent
/// can reach.
void stop_tasks_past_hours(Attempts& attempts, const queue::Queue& queue, const nodes::LivePool& pool,
                           Timestamp now);

/// The times at which the hours are closed, from the one that holds at `now`, if any, for the coming `span`.
std::vector<model::Period> closed_periods(const model::WeeklyHours& hours, Timestamp now, Seconds span);

}  // namespace blomers::service
