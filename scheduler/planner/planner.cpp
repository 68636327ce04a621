#include "scheduler/planner/planner.hpp"

#include "scheduler/planner/pools/pools.hpp"

namespace blomers::planner {

model::Plan plan(const model::Problem& problem, const model::Request& request, const Parts& parts) {
  return plan_pool(problem, request, parts);
}

}  // namespace blomers::planner
