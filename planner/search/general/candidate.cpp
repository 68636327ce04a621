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

PriorityList SearchContext::list_near(PriorityList list, const model::Plan& plan) const {
  pin_to_plan(list, plan);
  for (Index task = 0; structure.has_spare_nodes && task < instance.task_count(); ++task) {
    if (instance.pool_resources().asks(instance.problem().tasks[task].shape))
      list.pins.placements[task].node = none;
  }
  return list;
}

Cost SearchContext::least_cost() const {
  return {.aim = objective.counts_every_end() ? 0 : lower_bound, .unevenness = -1};
}

bool SearchContext::is_optimal(const Cost& cost) const {
  const model::Policy policy = instance.problem().policy;
  if (policy == model::Policy::shortest_wait || policy == model::Policy::packing) return false;
  const Time least = policy == model::Policy::least_slowdown ? 0 : lower_bound;
  const Cost ideal{.aim = least * (1 + 1e-9) + 1e-6, .unevenness = never};
  return initial.cost.unplaced == 0 && cost <= ideal;
}

}  // namespace blomers::planner
