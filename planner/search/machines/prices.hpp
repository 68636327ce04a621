// Machine prices: the Lagrangian multipliers of the load constraints, which give a bound on the makespan.
#pragma once

#include "planner/genetic/work_budget.hpp"
#include "planner/search/machines/choices.hpp"

namespace blomers::planner {

/// Prices sum to 1, so a makespan is at least the priced mean of the loads, and that is at least the
/// sum of each task's cheapest choice. This holds for any prices: better ones only raise the bound.
struct Prices {
  std::vector<double> of_machine;
  model::Time bound = 0;
};

/// The least priced time among `choices`.
double cheapest(std::span<const Choice> choices, const std::vector<double>& prices);

/// The best prices found before `budget` runs out.
Prices find_prices(const Choices& choices, WorkBudget& budget);

}  // namespace blomers::planner
