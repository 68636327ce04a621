// Runs the memetic engine for a search whose cost is the makespan, and hands out its genomes as plans.
#pragma once

#include "scheduler/planner/machines/choices.hpp"
#include "scheduler/planner/memetic/evolve.hpp"

namespace blomers::planner {

template <class MakeBreeder, class PlanOf>
model::Plan evolve_plan(const MakeBreeder& make_breeder, const Breeding& breeding,
                        const model::Request& request, const Parts& parts, model::Time bound,
                        const PlanOf& plan_of) {
  const auto finish = [&](const auto& individual) {
    model::Plan plan = plan_of(individual.genome);
    plan.lower_bound = reported_bound(bound, plan.makespan);
    plan.generations = individual.generation;
    return plan;
  };
  return finish(evolve(make_breeder, breeding, request, parts, [&](const auto& individual) {
    if (request.progress) request.progress(finish(individual));
  }));
}

}  // namespace blomers::planner
