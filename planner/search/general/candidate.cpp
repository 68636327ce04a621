#include "planner/search/general/candidate.hpp"

#include <utility>

namespace blomers::planner {

std::optional<Candidate> SearchContext::decode(Decoder& decoder, PriorityList list,
                                               WorkBudget& budget) const {
  const model::Plan* plan = decoder.decode(list, budget);
  if (plan == nullptr) return std::nullopt;
  budget.spend(10 * std::ssize(plan->placements));
  return Candidate{std::move(list), *plan, objective.cost(*plan)};
}

bool SearchContext::is_optimal(const Cost& cost) const {
  const model::Policy policy = instance.problem().policy;
  if (policy == model::Policy::shortest_wait || policy == model::Policy::packing) return false;
  const Time least = policy == model::Policy::least_slowdown ? 0 : lower_bound;
  const Cost ideal{.aim = least * (1 + 1e-9) + 1e-6, .unevenness = never};
  return initial.cost.unplaced == 0 && cost <= ideal;
}

}  // namespace blomers::planner
