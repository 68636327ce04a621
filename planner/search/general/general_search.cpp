#include "planner/search/general/general_search.hpp"

#include <algorithm>

#include "planner/genetic/evolve.hpp"
#include "planner/search/general/operators.hpp"

namespace blomers::planner {
namespace {

/// With this much of the caller's patience spent, the first plan is finished in haste.
constexpr double haste_from = 0.7;

Candidate first_candidate(const Objective& objective, const Seeds& seeds, Decoder& decoder,
                          const model::Request& request) {
  Candidate first{seeds.first()};
  if (request.earlier != nullptr) follow(first.recipe, *request.earlier);
  WorkBudget effort([&](std::int64_t) { return request.stop && request.stop() >= haste_from; });
  first.plan = decoder.decode_anyway(first.recipe, effort);
  first.cost = objective.cost(first.plan);
  return first;
}

void try_seeds(Candidate& best, const Habitat& habitat, Decoder& decoder, const model::Request& request) {
  std::vector<PriorityList> recipes = habitat.seeds.others();
  if (request.earlier != nullptr) recipes.insert(recipes.begin(), habitat.seeds.first());
  WorkBudget effort([&](std::int64_t) { return request.stopped(); });
  for (PriorityList& recipe : recipes) {
    const model::Plan* plan = decoder.decode(recipe, effort);
    if (plan == nullptr) return;
    const Cost cost = habitat.objective.cost(*plan);
    if (cost >= best.cost) continue;
    best = {std::move(recipe), *plan, cost};
    habitat.reporter.offer(best.plan, cost);
  }
}

/// A generation ends at a local optimum, which takes the longer to reach the more tasks there are.
Breeding breeding_for(const Instance& instance) {
  return {.population = 4,
          .generations_between_migrations = 8,
          .patience = std::clamp(20'000 / instance.task_count(), 2, 40)};
}

}  // namespace

model::Plan plan_pool(const model::Problem& problem, const model::Request& request, const Parts& parts) {
  const Instance instance(problem);
  const Objective objective(instance);
  const Seeds seeds(instance, objective);
  Decoder decoder(instance);
  Candidate founder = first_candidate(objective, seeds, decoder, request);
  BestPlanReporter reporter(problem, request, founder.plan, founder.cost);
  Habitat habitat{
      instance, objective, seeds, parts, reporter, founder, reporter.lower_bound_for(founder.plan)};
  const auto done = [&] {
    return request.stopped() || instance.precedence().order().empty() || is_unbeatable(founder.cost, habitat);
  };
  if (!done()) {
    try_seeds(founder, habitat, decoder, request);
    habitat.lower_bound = reporter.lower_bound_for(founder.plan);
  }
  if (done()) return reporter.conclude(founder.plan, founder.cost);

  const auto best =
      evolve([&] { return PoolBreeder(habitat); }, breeding_for(instance), request, parts,
             [&](const Individual<PoolBreeder>& gain) { reporter.offer(gain.genome.plan, gain.cost); });
  model::Plan plan = reporter.conclude(best.genome.plan, best.cost);
  plan.generations = best.generation;
  return plan;
}

}  // namespace blomers::planner
