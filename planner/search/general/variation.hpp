// Mutation and recombination of recipes.
#pragma once

#include "core/random.hpp"
#include "planner/search/general/priority_list.hpp"

namespace blomers::planner {

/// One small change to the order, a pin or the greed. `plan` is what the recipe gave, and its keys
/// are places, as decoding leaves them.
void vary(PriorityList& recipe, const model::Plan& plan, const Instance& instance, Random& random);

/// The mother's list up to a random place, then the other tasks as the father has them.
PriorityList cross(const PriorityList& mother, const PriorityList& father, Random& random);

}  // namespace blomers::planner
