#include "scheduler/planner/pools/breeder.hpp"

#include <algorithm>
#include <cmath>

#include "scheduler/planner/pools/variation.hpp"

namespace blomers::planner {

bool is_unbeatable(const Cost& cost, const Habitat& habitat) {
  const model::Policy policy = habitat.instance.problem().policy;
  if (policy == model::Policy::shortest_wait || policy == model::Policy::packing) return false;
  const Cost ideal{.aim = habitat.lower_bound * (1 + 1e-9) + 1e-6, .unevenness = never};
  return habitat.founder.cost.unplaced == 0 && cost <= ideal;
}

PoolBreeder::PoolBreeder(const Habitat& habitat)
    : habitat_(habitat), decoder_(habitat.instance), squeeze_(habitat.instance) {}

std::optional<Candidate> PoolBreeder::grow(Recipe recipe, Effort& effort) {
  const model::Plan* plan = decoder_.decode(recipe, effort);
  if (plan == nullptr) return std::nullopt;
  effort.spend(10 * std::ssize(plan->placements));
  return Candidate{std::move(recipe), *plan, habitat_.objective.cost(*plan)};
}

Candidate PoolBreeder::found(std::size_t number, Random& random, Effort& effort) {
  if (number == 0) return habitat_.founder;
  return grow(habitat_.seeds.random(random), effort).value_or(habitat_.founder);
}

Candidate PoolBreeder::recombine(const Candidate& mother, const Candidate& father, Random& random,
                                 Effort& effort) {
  return grow(cross(mother.recipe, father.recipe, random), effort).value_or(mother);
}

void PoolBreeder::mutate(Candidate& candidate, Random& random, Effort& effort) {
  Recipe recipe = candidate.recipe;
  vary(recipe, candidate.plan, habitat_.instance, random);
  if (auto mutant = grow(std::move(recipe), effort)) candidate = std::move(*mutant);
}

void PoolBreeder::improve(Candidate& candidate, Random& random, Effort& effort) {
  const auto steps = static_cast<std::int64_t>(20000) * habitat_.instance.task_count();
  if (has_further_aims(habitat_.instance.problem()) || habitat_.instance.task_count() < 30)
    climb(candidate, steps, random, effort);
  shorten(candidate, steps, random, effort);
}

void PoolBreeder::climb(Candidate& candidate, std::int64_t steps, Random& random, Effort& effort) {
  for (const std::int64_t end = effort.spent() + steps;
       effort.spent() < end && !effort.exhausted() && !unbeatable(candidate.cost);) {
    Recipe recipe = candidate.recipe;
    vary(recipe, candidate.plan, habitat_.instance, random);
    auto neighbour = grow(std::move(recipe), effort);
    if (neighbour && neighbour->cost <= candidate.cost) candidate = std::move(*neighbour);
  }
}

void PoolBreeder::shorten(Candidate& candidate, std::int64_t steps, Random& random, Effort& effort) {
  double share = 0.3;
  for (int failures = 0; failures < 2 && !effort.exhausted();) {
    const Time gap = candidate.plan.makespan - habitat_.lower_bound;
    if (gap < 1e-4) return;
    const Time target = candidate.plan.makespan - gap * share;
    std::vector<Time> dues = habitat_.objective.allowances(candidate.plan);
    for (Time& due : dues) due = std::min(due, target);
    std::optional<Candidate> shorter;
    const bool begun = squeeze_.begin(candidate.plan, std::move(dues), effort);
    bool done = false;
    for (int i = 0; begun && !done && i < 10; ++i) {
      done = squeeze_.run(steps / 10, random, effort);
    }
    if (done) {
      Recipe recipe = candidate.recipe;
      follow(recipe, squeeze_.plan());
      shorter = grow(std::move(recipe), effort);
    }
    if (shorter && shorter->cost < candidate.cost) {
      candidate = std::move(*shorter);
    } else {
      ++failures;
      share /= 4;
    }
  }
}

bool PoolBreeder::unbeatable(const Cost& cost) const {
  return is_unbeatable(cost, habitat_);
}

double PoolBreeder::distance(const Candidate& a, const Candidate& b) {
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
