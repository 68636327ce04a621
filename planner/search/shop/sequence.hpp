// A plan of a shop: an order of all tasks and a machine for each; and ways to make one.
#pragma once

#include "core/random.hpp"
#include "planner/search/shop/shop_instance.hpp"

namespace blomers::planner::shop {

struct Sequence {
  std::vector<Index> order;   ///< Keeps precedence. Each machine runs its tasks in this order.
  std::vector<Index> choice;  ///< By task.
  std::vector<Time> start;    ///< Follows from the above, by `compute_starts`.
};

/// Starts every task as early as the order allows: the semi-active schedule.
void compute_starts(const ShopInstance& instance, Sequence& sequence);

/// The order that is nearest to the wanted starts and keeps precedence, with its starts.
Sequence sequence_near(const ShopInstance& instance, const std::vector<Time>& wanted_starts,
                       std::vector<Index> choice);

/// Priority dispatching by most work remaining, which is judged with a relative error of up to `noise`.
/// The result has its starts.
Sequence dispatch(const ShopInstance& instance, double noise, Random& random);

}  // namespace blomers::planner::shop
