// What one search leaves for the next, so that a series of short searches adds up to a long one.
#pragma once

#include <cstdint>
#include <vector>

#include "planner/model/plan.hpp"

namespace blomers::model {

struct SearchState {
  /// The best comes first. Like an earlier plan, each may lack tasks and need not be valid any more.
  std::vector<Plan> population;
  std::int64_t generations = 0;  ///< that have gone into it, on each island
};

}  // namespace blomers::model
