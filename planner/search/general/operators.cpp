#include "planner/search/general/operators.hpp"

#include <cmath>
#include <utility>

#include "planner/search/general/variation.hpp"

namespace blomers::planner {

PriorityListOperators::PriorityListOperators(const SearchContext& context)
    : context_(context), decoder_(context.instance), local_search_(context, decoder_) {}

Candidate PriorityListOperators::decode_or(PriorityList list, const Candidate& otherwise,
                                           WorkBudget& budget) {
  std::optional<Candidate> decoded = context_.decode(decoder_, std::move(list), budget);
  if (!decoded) return otherwise;
  return std::move(*decoded);
}

Candidate PriorityListOperators::create(std::size_t number, Random& random, WorkBudget& budget) {
  if (number == 0) return context_.initial;
  const double disorder = context_.structure.main_method == Method::forward_backward ? 0.6 : 0.1;
  return decode_or(context_.seeds.random(disorder, random), context_.initial, budget);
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

double PriorityListOperators::distance(const Candidate& a, const Candidate& b) {
  const Time near = 0.02 * a.plan.makespan;
  double different = 0;
  for (std::size_t task = 0; task < a.plan.placements.size(); ++task) {
    const model::Placement& here = a.plan.placements[task];
    const model::Placement& there = b.plan.placements[task];
    if (here.node != there.node || std::abs(here.start - there.start) > near) ++different;
  }
  return different / static_cast<double>(a.plan.placements.size());
}

}  // namespace blomers::planner
