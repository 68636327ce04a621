// Mutation and crossover of priority lists.
#pragma once

#include "core/random.hpp"
#include "planner/search/general/priority_list.hpp"

namespace blomers::planner {

/// One small change to the order, a pin or the placement rule. `plan` is the decoded list, and its keys
/// are places, as decoding leaves them.
void mutate_list(PriorityList& list, const model::Plan& plan, const Instance& instance, Random& random);

/// One-point order crossover: the mother's list up to a random cut, then the rest in the father's order.
PriorityList order_crossover(const PriorityList& mother, const PriorityList& father, Random& random);

}  // namespace blomers::planner
