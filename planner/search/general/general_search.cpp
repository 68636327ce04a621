#include "planner/search/general/general_search.hpp"

#include <algorithm>

#include "planner/genetic/evolve.hpp"
#include "planner/search/general/operators.hpp"

namespace blomers::planner {
namespace {

/// Once this fraction of the time budget is spent, the first plan is finished in fast mode.
constexpr double fast_mode_from = 0.7;

Candidate first_candidate(const Objective& objective, const Seeds& seeds, Decoder& decoder,
                          const model::Request& request) {
  Candidate first{seeds.first()};
  if (request.earlier != nullptr) pin_to_plan(first.list, *request.earlier);
  WorkBudget budget([&](std::int64_t) { return request.stop && request.stop() >= fast_mode_from; });
  first.plan = decoder.decode_anyway(first.list, budget);
  first.cost = objective.cost(first.plan);
  return first;
}

void try_seeds(Candidate& best, const SearchContext& context, Decoder& decoder,
               const model::Request& request) {
  std::vector<PriorityList> lists = context.seeds.others();
  if (request.earlier != nullptr) lists.insert(lists.begin(), context.seeds.first());
  WorkBudget budget([&](std::int64_t) { return request.stopped(); });
  for (PriorityList& list : lists) {
    const model::Plan* plan = decoder.decode(list, budget);
    if (plan == nullptr) return;
    const Cost cost = context.objective.cost(*plan);
    if (cost >= best.cost) continue;
    best = {std::move(list), *plan, cost};
    context.reporter.offer(best.plan, cost);
  }
}

/// A generation ends at a local optimum. Ruin and recreate takes far longer to reach one than the searches
/// that reorder, and longer with more tasks.
GeneticParameters parameters_for(const SearchContext& context) {
  const Index tasks = context.instance.task_count();
  switch (context.structure.main_method) {
    case Method::critical_path:
      return {.population = 10,
              .largest_population = 40,
              .niche_radius = 0.2,
              .mutation_chance = 0.1,
              .patience = std::min(4 * tasks, 1000)};
    case Method::forward_backward:
      return {.population = 30,
              .largest_population = 240,
              .niche_radius = 0.2,
              .mutation_chance = 0.1,
              .generations_between_migrations = 256,
              .rejections_before_restart = 200,
              .patience = std::min(3 * tasks * tasks, 30'000)};
    default:
      return {.population = 4,
              .generations_between_migrations = 8,
              .patience = std::clamp(20'000 / tasks, 2, 40)};
  }
}

}  // namespace

model::Plan plan_general(const model::Problem& problem, const model::Request& request, const Parts& parts) {
  const Instance instance(problem);
  const Objective objective(instance);
  const Seeds seeds(instance, objective);
  Decoder decoder(instance);
  Candidate initial = first_candidate(objective, seeds, decoder, request);
  BestPlanReporter reporter(problem, request, initial.plan, initial.cost);
  SearchContext context{
      instance, objective, seeds, parts, reporter, initial, reporter.lower_bound_for(initial.plan)};
  const auto done = [&] {
    return request.stopped() || instance.precedence().order().empty() || context.is_optimal(initial.cost);
  };
  if (!done()) {
    try_seeds(initial, context, decoder, request);
    context.lower_bound = reporter.lower_bound_for(initial.plan);
  }
  if (done()) return reporter.final_plan(initial.plan, initial.cost);

  context.structure = structure_of(instance, initial.plan, parts);
  const auto best = evolve(
      [&] { return PriorityListOperators(context); }, parameters_for(context), request, parts,
      [&](const Individual<PriorityListOperators>& gain) { reporter.offer(gain.genome.plan, gain.cost); });
  model::Plan plan = reporter.final_plan(best.genome.plan, best.cost);
  plan.generations = best.generation;
  return plan;
}

}  // namespace blomers::planner
