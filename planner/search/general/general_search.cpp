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

/// Gives the best plan of the last search its chance even if time is up, since changes may come so fast that
/// no search ever ends.
void try_resumed(Candidate& best, const SearchContext& context, Decoder& decoder, const model::Plan& plan) {
  Candidate resumed{best.list};
  pin_to_plan(resumed.list, plan);
  WorkBudget unlimited([](std::int64_t) { return false; });
  resumed.plan = decoder.decode_anyway(resumed.list, unlimited);
  resumed.cost = context.objective.cost(resumed.plan);
  if (resumed.cost >= best.cost) return;
  best = std::move(resumed);
  context.reporter.offer(best.plan, best.cost);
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
      return {.population = 6,
              .largest_population = 24,
              .children_per_member = 15,
              .niche_radius = 0.005,
              .widest_niche = 0.3,
              .mutation_chance = 0.1,
              .patience = std::min(8 * tasks, 4000)};
    case Method::forward_backward:
      return {.population = 16,
              .largest_population = 128,
              .children_per_member = 40,
              .niche_radius = 0.005,
              .widest_niche = 0.4,
              .mutation_chance = 0.1,
              .generations_between_migrations = 256,
              .patience = std::min(8 * tasks * tasks, 200'000)};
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
  if (instance.precedence().order().empty() || !reporter.is_significant_gain(context.least_cost()))
    return reporter.final_plan(initial.plan, initial.cost);
  if (request.state != nullptr && !request.state->best.placements.empty())
    try_resumed(initial, context, decoder, request.state->best);
  const auto done = [&] { return request.stopped() || context.is_optimal(initial.cost); };
  if (!done()) {
    try_seeds(initial, context, decoder, request);
    context.lower_bound = reporter.lower_bound_for(initial.plan);
  }
  if (request.state != nullptr) request.state->best = initial.plan;
  if (done()) return reporter.final_plan(initial.plan, initial.cost);

  context.structure = structure_of(instance, initial.plan, parts);
  const auto best = evolve(
      [&] { return PriorityListOperators(context); }, parameters_for(context), request, parts,
      [&](const Individual<PriorityListOperators>& gain) { reporter.offer(gain.genome.plan, gain.cost); });
  if (request.state != nullptr) request.state->best = best.genome.plan;
  model::Plan plan = reporter.final_plan(best.genome.plan, best.cost);
  plan.generations = best.generation;
  return plan;
}

}  // namespace blomers::planner
