#include "scheduler/planner/pools/pools.hpp"

#include <algorithm>

#include "scheduler/planner/bound/bound.hpp"
#include "scheduler/planner/memetic/evolve.hpp"
#include "scheduler/planner/pools/breeder.hpp"

namespace blomers::planner {
namespace {

/// With this much of the caller's patience spent, the first plan is finished in haste.
constexpr double haste_from = 0.8;

/// Keeps the plan to give, and holds on to the one in force until another is worth the change.
class Herald {
 public:
  Herald(const Instance& instance, const Objective& objective, const model::Request& request,
         const Candidate& first)
      : instance_(instance),
        objective_(objective),
        request_(request),
        first_(first),
        first_bound_(lower_bound(instance.problem(), first.plan)) {
    announce(first);
  }

  void offer(const Candidate& candidate) {
    if (candidate.cost < cost_ && acceptable(candidate)) announce(candidate);
  }

  /// Which of several equal plans came first depends on the threads; the search's own pick does not.
  model::Plan conclude(const Candidate& best, std::int64_t generations) {
    const Candidate& last = acceptable(best) ? best : first_;
    if (acceptable(best) || request_.generations > 0) adopt(last);
    plan_.generations = generations;
    return std::move(plan_);
  }

  Time bound_for(const model::Plan& plan) const {
    const bool same_tasks = std::ranges::equal(plan.placements, first_.plan.placements, {},
                                               &model::Placement::placed, &model::Placement::placed);
    return std::min(same_tasks ? first_bound_ : lower_bound(instance_.problem(), plan), plan.makespan);
  }

 private:
  bool acceptable(const Candidate& candidate) const {
    return request_.earlier == nullptr || is_real_gain(candidate.cost, first_.cost);
  }

  void adopt(const Candidate& candidate) {
    plan_ = candidate.plan;
    plan_.lower_bound = bound_for(plan_);
    cost_ = candidate.cost;
  }

  void announce(const Candidate& candidate) {
    adopt(candidate);
    if (request_.progress) request_.progress(plan_);
  }

  const Instance& instance_;
  const Objective& objective_;
  const model::Request& request_;
  const Candidate& first_;
  Time first_bound_;
  model::Plan plan_;
  Cost cost_;
};

Breeding breeding_for(const Instance&) {
  return {.population = 4, .generations_between_migrations = 4, .patience = 30};
}

}  // namespace

model::Plan plan_pool(const model::Problem& problem, const model::Request& request, const Parts& parts) {
  const Instance instance(problem);
  const Objective objective(instance);
  const Seeds seeds(instance, objective);
  Decoder decoder(instance);

  Candidate first{seeds.first()};
  if (request.earlier != nullptr) follow(first.recipe, *request.earlier);
  Effort patience([&](std::int64_t) { return request.stop && request.stop() >= haste_from; });
  first.plan = decoder.decode_anyway(first.recipe, patience);
  first.cost = objective.cost(first.plan);
  Herald herald(instance, objective, request, first);
  if (request.stopped() || instance.precedence().order().empty()) return herald.conclude(first, 0);

  Candidate founder = first;
  std::vector<Recipe> recipes = seeds.others();
  if (request.earlier != nullptr) recipes.insert(recipes.begin(), seeds.first());
  Effort effort([&](std::int64_t) { return request.stopped(); });
  for (Recipe& recipe : recipes) {
    const model::Plan* plan = decoder.decode(recipe, effort);
    if (plan == nullptr) break;
    const Cost cost = objective.cost(*plan);
    if (cost < founder.cost) herald.offer(founder = {std::move(recipe), *plan, cost});
  }
  recipes.clear();
  const Habitat habitat{instance, objective, seeds, parts, founder, herald.bound_for(founder.plan)};
  if (request.stopped() || is_unbeatable(founder.cost, habitat)) return herald.conclude(founder, 0);

  const auto best = evolve([&] { return PoolBreeder(habitat); }, breeding_for(instance), request, parts,
                           [&](const Individual<PoolBreeder>& gain) { herald.offer(gain.genome); });
  return herald.conclude(best.genome, best.generation);
}

}  // namespace blomers::planner
