// Mutation and recombination of recipes.
#pragma once

#include "core/random.hpp"
#include "planner/search/general/recipe.hpp"

namespace blomers::planner {

/// One small change to the order, a pin or the greed. `plan` is what the recipe gave, and its keys
/// are places, as decoding leaves them.
void vary(Recipe& recipe, const model::Plan& plan, const Instance& instance, Random& random);

/// The mother's list up to a random place, then the other tasks as the father has them.
Recipe cross(const Recipe& mother, const Recipe& father, Random& random);

}  // namespace blomers::planner
