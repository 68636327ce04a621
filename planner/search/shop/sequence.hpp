// The genome of a shop: an order of all tasks and a machine for each; and ways to make one.
#pragma once

#include "core/random.hpp"
#include "planner/search/shop/shop_instance.hpp"

namespace blomers::planner::shop {

struct Sequence {
  std::vector<Index> order;   ///< Keeps precedence. Each machine runs its tasks in this order.
  std::vector<Index> choice;  ///< By task.

  // These follow from the above, by `settle`.
  std::vector<Time> start;
  std::vector<Index> turn;  ///< By task, how many come before it on its machine.
  Time makespan = 0;
};

/// Starts every task as early as the order allows.
void settle(const ShopInstance& floor, Sequence& sequence);

/// The order that is nearest to the wished starts and keeps precedence. Settled.
Sequence sequence_near(const ShopInstance& floor, const std::vector<Time>& wished_starts,
                       std::vector<Index> choice);

/// Runs the shop so that an idle machine takes its waiting task with the most work after it, as
/// judged with a relative error of up to `noise`. Settled.
Sequence dispatch(const ShopInstance& floor, double noise, Random& random);

}  // namespace blomers::planner::shop
