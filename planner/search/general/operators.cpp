#include "planner/search/general/operators.hpp"

#include <algorithm>
#include <cmath>

#include "planner/search/general/variation.hpp"

namespace blomers::planner {
namespace {

/// Steps without gain, for each task, after which a local search gives up.
constexpr std::int64_t patience_for_a_task = 10'000;

/// On more tasks than this, changing the list earns nothing for the makespan that squeezing does not.
constexpr std::int64_t most_tasks_to_climb = 30;

// A stride is a part of the way from a goal's present end to its floor.
constexpr double first_stride = 0.3;
constexpr double longest_stride = 0.5;
constexpr double shortest_stride = 0.005;
constexpr double stride_growth = 1.3;
constexpr double stride_shrinkage = 2.5;
constexpr int attempts_at_a_goal = 3;

}  // namespace

bool is_unbeatable(const Cost& cost, const Habitat& habitat) {
  const model::Policy policy = habitat.instance.problem().policy;
  if (policy == model::Policy::shortest_wait || policy == model::Policy::packing) return false;
  const Time least = policy == model::Policy::least_slowdown ? 0 : habitat.lower_bound;
  const Cost ideal{.aim = least * (1 + 1e-9) + 1e-6, .unevenness = never};
  return habitat.founder.cost.unplaced == 0 && cost <= ideal;
}

PoolBreeder::PoolBreeder(const Habitat& habitat)
    : habitat_(habitat), decoder_(habitat.instance), squeeze_(habitat.instance, habitat.parts) {}

std::optional<Candidate> PoolBreeder::grow(PriorityList recipe, WorkBudget& effort) {
  const model::Plan* plan = decoder_.decode(recipe, effort);
  if (plan == nullptr) return std::nullopt;
  effort.spend(10 * std::ssize(plan->placements));
  return Candidate{std::move(recipe), *plan, habitat_.objective.cost(*plan)};
}

Candidate PoolBreeder::found(std::size_t number, Random& random, WorkBudget& effort) {
  if (number == 0) return habitat_.founder;
  return grow(habitat_.seeds.random(random), effort).value_or(habitat_.founder);
}

Candidate PoolBreeder::recombine(const Candidate& mother, const Candidate& father, Random& random,
                                 WorkBudget& effort) {
  return grow(cross(mother.recipe, father.recipe, random), effort).value_or(mother);
}

void PoolBreeder::mutate(Candidate& candidate, Random& random, WorkBudget& effort) {
  PriorityList recipe = candidate.recipe;
  vary(recipe, candidate.plan, habitat_.instance, random);
  if (auto mutant = grow(std::move(recipe), effort)) candidate = std::move(*mutant);
}

void PoolBreeder::improve(Candidate& candidate, Random& random, WorkBudget& effort) {
  const std::int64_t tasks = habitat_.instance.task_count();
  const std::int64_t least = tasks * std::min<std::int64_t>(100 * tasks, patience_for_a_task) + 2000;
  // Quick gains come first, and the hard ones once the caller has shown that it will wait.
  const std::int64_t patience = std::clamp(effort.spent() / 100, least, 4 * least);
  const bool climbs = has_further_aims(habitat_.instance.problem()) || tasks <= most_tasks_to_climb;
  if (habitat_.parts.climbing && climbs) climb(candidate, patience * 2, random, effort);
  if (!habitat_.parts.squeezing) return;
  for (const DueTimes::Kind kind :
       {DueTimes::Kind::deadline, DueTimes::Kind::priority, DueTimes::Kind::makespan}) {
    tighten(candidate, kind, patience, random, effort);
  }
}

/// Takes a rival that is no worse. Returns whether it was better.
bool PoolBreeder::adopt(Candidate& candidate, std::optional<Candidate> rival) const {
  if (!rival || rival->cost > candidate.cost) return false;
  const bool gained = rival->cost < candidate.cost;
  candidate = std::move(*rival);
  // A generation can last seconds, so gains are told at once.
  if (gained) habitat_.reporter.offer(candidate.plan, candidate.cost);
  return gained;
}

void PoolBreeder::climb(Candidate& candidate, std::int64_t patience, Random& random, WorkBudget& effort) {
  const std::int64_t end = effort.spent() + patience * 8;
  std::int64_t last_gain = effort.spent();
  while (effort.spent() < std::min(last_gain + patience, end) && !effort.exhausted() &&
         !unbeatable(candidate.cost)) {
    PriorityList recipe = candidate.recipe;
    vary(recipe, candidate.plan, habitat_.instance, random);
    if (adopt(candidate, grow(std::move(recipe), effort))) last_gain = effort.spent();
  }
}

void PoolBreeder::tighten(Candidate& candidate, DueTimes::Kind kind, std::int64_t patience, Random& random,
                          WorkBudget& effort) {
  // Only the whole way to a deadline makes a job less late by count.
  double stride = kind == DueTimes::Kind::deadline ? 1 : first_stride;
  while (stride >= shortest_stride && effort.poll()) {
    const auto goal = pick_goal(kind, habitat_.objective, candidate.plan, habitat_.lower_bound, random);
    if (!goal || !adopt(candidate, squeeze(candidate, *goal, stride, patience, random, effort))) return;
  }
}

/// Aims at `stride` of the way to the goal's floor, and at less and less as long as that fails.
std::optional<Candidate> PoolBreeder::squeeze(const Candidate& candidate, const DueTimes& goal,
                                              double& stride, std::int64_t patience, Random& random,
                                              WorkBudget& effort) {
  const auto dues = [&] {
    return due_times(goal, goal.end - stride * (goal.end - goal.floor), habitat_.objective, candidate.plan);
  };
  bool begun = false;
  for (int attempt = 0; attempt < attempts_at_a_goal && effort.poll();
       ++attempt, stride /= stride_shrinkage) {
    if (begun) {
      squeeze_.relax(dues());
    } else {
      begun = squeeze_.begin(candidate.plan, dues(), effort);
    }
    if (!begun || !squeeze_.run(patience, random, effort)) continue;
    if (attempt == 0) stride = std::min(stride * stride_growth, std::max(stride, longest_stride));
    PriorityList recipe = candidate.recipe;
    follow(recipe, squeeze_.plan());
    return grow(std::move(recipe), effort);
  }
  return std::nullopt;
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
