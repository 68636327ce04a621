// What one search leaves for the next, so that a series of short searches adds up to a long one.
#pragma once

#include <cstdint>
#include <vector>

#include "planner/model/plan.hpp"

namespace blomers::model {

/// Its plans have the problem's indexes. Only their nodes, cores and order of starts are used, so they may
/// lack tasks, have another origin, and need not be valid any more.
struct SearchState {
  struct Island {
    std::vector<Plan> population;  ///< best first
    std::int64_t age = 0;          ///< in generations
    double spread = 0;             ///< the mean distance between the first individuals of its epoch
  };

  Plan best;  ///< empty before the first search
  std::vector<Island> islands;
};

}  // namespace blomers::model
