#include "planner/search/general/operators.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "planner/search/general/variation.hpp"
#include "planner/search/reorder/critical_path_search.hpp"

namespace blomers::planner {
namespace {

/// Starts that differ by this part of the makespan have nothing in common.
constexpr double far_shift = 0.1;

constexpr double dispatching_noise = 0.5;

}  // namespace

PriorityListOperators::PriorityListOperators(const SearchContext& context)
    : context_(context), decoder_(context.instance), local_search_(context, decoder_) {}

Candidate PriorityListOperators::decode_or(PriorityList list, const Candidate& otherwise,
                                           WorkBudget& budget) {
  std::optional<Candidate> decoded = context_.decode(decoder_, std::move(list), budget);
  if (!decoded) return otherwise;
  return std::move(*decoded);
}

Candidate PriorityListOperators::create(std::size_t number, Random& random, WorkBudget& budget) {
  if (number == 0) return dispatch_if_better(context_.initial, 0, random, budget);
  const double disorder = context_.structure.main_method == Method::forward_backward ? 0.6 : 0.1;
  return dispatch_if_better(decode_or(context_.seeds.random(disorder, random), context_.initial, budget),
                            dispatching_noise, random, budget);
}

/// In a large shop, dispatching starts the search much nearer to a good plan than a priority list does.
Candidate PriorityListOperators::dispatch_if_better(Candidate candidate, double noise, Random& random,
                                                    WorkBudget& budget) {
  if (context_.structure.main_method != Method::critical_path) return candidate;
  const std::optional<model::Plan> plan = dispatch_to_lanes(
      context_.instance, candidate.plan, context_.structure.has_spare_nodes, noise, random, budget);
  if (!plan) return candidate;
  Candidate dispatched = decode_or(context_.list_near(candidate.list, *plan), candidate, budget);
  return dispatched.cost < candidate.cost ? std::move(dispatched) : std::move(candidate);
}

Candidate PriorityListOperators::recombine(const Candidate& mother, const Candidate& father, Random& random,
                                           WorkBudget& budget) {
  switch (context_.structure.main_method) {
    case Method::critical_path:
      return decode_or(blend_crossover(mother.list, mother.plan, father.plan, random), mother, budget);
    case Method::forward_backward:
      return decode_or(two_point_crossover(mother.list, father.list, random), mother, budget);
    default:
      return decode_or(order_crossover(mother.list, father.list, random), mother, budget);
  }
}

void PriorityListOperators::mutate(Candidate& candidate, Random& random, WorkBudget& budget) {
  PriorityList list = candidate.list;
  if (context_.structure.main_method != Method::ruin_and_recreate && random.chance(0.7)) {
    scramble(list, random);
  } else {
    mutate_list(list, candidate.plan, context_.instance, random);
  }
  candidate = decode_or(std::move(list), candidate, budget);
}

/// Tasks count by their run time, so that many small ones beside the work that matters change little.
double PriorityListOperators::distance(const Candidate& a, const Candidate& b) const {
  const double per_second = 1 / (far_shift * a.plan.makespan + time_grain);
  const bool nodes_matter = !context_.structure.has_spare_nodes;
  Time different = 0;
  Time all = time_grain;
  for (const Index task : context_.instance.precedence().order()) {
    const model::Placement& here = a.plan.placements[task];
    const model::Placement& there = b.plan.placements[task];
    const double shift = std::min(std::abs(here.start - there.start) * per_second, 1.0);
    different += (here.end - here.start) * (nodes_matter && here.node != there.node ? 1 : shift);
    all += here.end - here.start;
  }
  return different / all;
}

Candidate PriorityListOperators::genome_of(const model::Plan& plan, WorkBudget& budget) {
  PriorityList list = context_.initial.list;
  pin_to_plan(list, plan);
  return decode_or(std::move(list), context_.initial, budget);
}

}  // namespace blomers::planner
