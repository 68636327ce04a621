#include "scheduler/federation/joint_search/joint_search.hpp"

#include "core/error.hpp"
#include "planner/planner.hpp"
#include "planner/search/general/objective.hpp"
#include "planner/verifier/verifier.hpp"
#include "scheduler/federation/joint_search/serialization.hpp"
#include "scheduler/federation/joint_search/validation.hpp"

namespace blomers::federation {

std::string pack_problem(const model::Problem& problem, const model::Plan* earlier) {
  return pack(SearchInput{problem, earlier != nullptr ? *earlier : model::Plan{}});
}

std::string search_for_other(std::string_view packed_problem, model::Request request) {
  const SearchInput input = unpack_input(packed_problem);
  validate(input);
  request.earlier = input.earlier.placements.empty() ? nullptr : &input.earlier;
  return pack(planner::plan(input.problem, request));
}

Choice choose_plan(const model::Problem& problem, model::Plan own,
                   const std::vector<std::string>& packed_plans) {
  Choice choice{std::move(own)};
  if (packed_plans.empty()) return choice;
  const planner::Instance instance(problem);
  const planner::Objective objective(instance);
  for (const std::string& packed : packed_plans) {
    model::Plan plan;
    try {
      plan = unpack_plan(packed);
    } catch (const InputError&) {
      continue;  // as if the helper had not answered
    }
    if (!verifier::verify(problem, plan).empty()) continue;
    ++choice.valid;
    if (objective.cost(plan) >= objective.cost(choice.plan)) continue;
    // A bound cannot be verified, so only our own is published.
    plan.lower_bound = std::min(choice.plan.lower_bound, plan.makespan);
    choice.plan = std::move(plan);
    choice.foreign = true;
  }
  return choice;
}

}  // namespace blomers::federation
