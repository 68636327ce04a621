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

/// Two-point order crossover: a stretch of the mother's list stays whole, and so keeps its packing. The tasks
/// before it and those after it take the father's order.
PriorityList two_point_crossover(const PriorityList& mother, const PriorityList& father, Random& random);

/// Path relinking in one step: the starts lie on the straight line between the parents', which keeps every
/// order of two tasks on which they agree. Each task takes the node of either.
PriorityList blend_crossover(PriorityList list, const model::Plan& mother, const model::Plan& father,
                             Random& random);

/// Scramble mutation: shuffles a stretch of the list.
void scramble(PriorityList& list, Random& random);

}  // namespace blomers::planner
