#include "planner/planner.hpp"

#include "planner/baselines/baselines.hpp"
#include "planner/bound/bound.hpp"
#include "planner/search/general/general_search.hpp"
#include "planner/search/general/objective.hpp"
#include "planner/search/independent/independent.hpp"

namespace blomers::planner {

model::Plan plan(const model::Problem& problem, const model::Request& request, const Parts& parts) {
  if (request.algorithm != model::Algorithm::memetic) {
    model::Plan plan = plan_baseline(problem, request);
    plan.lower_bound = lower_bound(problem, plan);
    if (request.progress) request.progress(plan);
    return plan;
  }
  // The search for independent tasks minimises only the makespan, and cannot start from an earlier plan.
  if (parts.special_searches && request.earlier == nullptr && !has_other_objectives(problem)) {
    if (auto plan = plan_independent(problem, request, parts)) return std::move(*plan);
  }
  return plan_general(problem, request, parts);
}

}  // namespace blomers::planner
