// Runs the memetic algorithm for a search whose cost is the makespan, and reports its genomes as plans.
#pragma once

#include "planner/genetic/evolve.hpp"
#include "planner/search/machines/choices.hpp"

namespace blomers::planner {

/// `first` is the plan of initial individual 0, with the lower bound. `plan_of` makes a plan of a genome.
template <class MakeOperators, class PlanOf>
model::Plan evolve_plan(model::Plan first, const MakeOperators& make_operators,
                        const GeneticParameters& parameters, const model::Request& request,
                        const Parts& parts, const PlanOf& plan_of) {
  const model::Time bound = first.lower_bound;
  first.lower_bound = reported_bound(bound, first.makespan);
  if (request.progress) request.progress(first);
  if (request.stopped() || meets_bound(first.makespan, bound)) return first;

  const auto finish = [&](const auto& individual) {
    model::Plan plan = plan_of(individual.genome);
    plan.lower_bound = reported_bound(bound, plan.makespan);
    plan.generations = individual.generation;
    return plan;
  };
  return finish(evolve(make_operators, parameters, request, parts, [&](const auto& individual) {
    if (request.progress && individual.cost < first.makespan) request.progress(finish(individual));
  }));
}

}  // namespace blomers::planner
