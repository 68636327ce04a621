#include "planner/search/general/operators.hpp"

#include <algorithm>
#include <cmath>

#include "planner/search/general/variation.hpp"

namespace blomers::planner {
namespace {

/// Steps per task without improvement, after which a local search gives up.
constexpr std::int64_t patience_per_task = 10'000;

/// Above this many tasks, hill climbing gains no makespan that ruin and recreate does not.
constexpr std::int64_t most_tasks_to_climb = 30;

// A stride is a fraction of the distance from a goal's current end to its lower limit.
constexpr double first_stride = 0.3;
constexpr double longest_stride = 0.5;
constexpr double shortest_stride = 0.005;
constexpr double stride_growth = 1.3;
constexpr double stride_shrinkage = 2.5;
constexpr int attempts_per_goal = 3;

}  // namespace

bool is_optimal_cost(const Cost& cost, const SearchContext& context) {
  const model::Policy policy = context.instance.problem().policy;
  if (policy == model::Policy::shortest_wait || policy == model::Policy::packing) return false;
  const Time least = policy == model::Policy::least_slowdown ? 0 : context.lower_bound;
  const Cost ideal{.aim = least * (1 + 1e-9) + 1e-6, .unevenness = never};
  return context.initial.cost.unplaced == 0 && cost <= ideal;
}

PriorityListOperators::PriorityListOperators(const SearchContext& context)
    : context_(context), decoder_(context.instance), ruin_and_recreate_(context.instance, context.parts) {}

std::optional<Candidate> PriorityListOperators::decode(PriorityList list, WorkBudget& budget) {
  const model::Plan* plan = decoder_.decode(list, budget);
  if (plan == nullptr) return std::nullopt;
  budget.spend(10 * std::ssize(plan->placements));
  return Candidate{std::move(list), *plan, context_.objective.cost(*plan)};
}

Candidate PriorityListOperators::create(std::size_t number, Random& random, WorkBudget& budget) {
  if (number == 0) return context_.initial;
  return decode(context_.seeds.random(random), budget).value_or(context_.initial);
}

Candidate PriorityListOperators::recombine(const Candidate& mother, const Candidate& father, Random& random,
                                           WorkBudget& budget) {
  return decode(order_crossover(mother.list, father.list, random), budget).value_or(mother);
}

void PriorityListOperators::mutate(Candidate& candidate, Random& random, WorkBudget& budget) {
  PriorityList list = candidate.list;
  mutate_list(list, candidate.plan, context_.instance, random);
  if (auto mutant = decode(std::move(list), budget)) candidate = std::move(*mutant);
}

void PriorityListOperators::improve(Candidate& candidate, Random& random, WorkBudget& budget) {
  const std::int64_t tasks = context_.instance.task_count();
  const std::int64_t least = tasks * std::min<std::int64_t>(100 * tasks, patience_per_task) + 2000;
  // The local search goes deeper the longer the run has lasted, so that quick gains come first.
  const std::int64_t patience = std::clamp(budget.spent() / 100, least, 4 * least);
  const bool climbs = has_other_objectives(context_.instance.problem()) || tasks <= most_tasks_to_climb;
  if (context_.parts.hill_climbing && climbs) hill_climb(candidate, patience * 2, random, budget);
  if (!context_.parts.ruin_and_recreate) return;
  for (const Goal::Kind kind : {Goal::Kind::deadline, Goal::Kind::priority, Goal::Kind::makespan}) {
    tighten(candidate, kind, patience, random, budget);
  }
}

/// Accepts a neighbour that is no worse. Returns whether it was better.
bool PriorityListOperators::accept(Candidate& candidate, std::optional<Candidate> neighbour) const {
  if (!neighbour || neighbour->cost > candidate.cost) return false;
  const bool gained = neighbour->cost < candidate.cost;
  candidate = std::move(*neighbour);
  // A generation can last seconds, so improvements are reported at once.
  if (gained) context_.reporter.offer(candidate.plan, candidate.cost);
  return gained;
}

void PriorityListOperators::hill_climb(Candidate& candidate, std::int64_t patience, Random& random,
                                       WorkBudget& budget) {
  const std::int64_t end = budget.spent() + patience * 8;
  std::int64_t last_gain = budget.spent();
  while (budget.spent() < std::min(last_gain + patience, end) && !budget.exhausted() &&
         !is_optimal(candidate.cost)) {
    PriorityList list = candidate.list;
    mutate_list(list, candidate.plan, context_.instance, random);
    if (accept(candidate, decode(std::move(list), budget))) last_gain = budget.spent();
  }
}

void PriorityListOperators::tighten(Candidate& candidate, Goal::Kind kind, std::int64_t patience,
                                    Random& random, WorkBudget& budget) {
  // Only a full stride to a deadline lowers the number of late jobs.
  double stride = kind == Goal::Kind::deadline ? 1 : first_stride;
  while (stride >= shortest_stride && budget.poll()) {
    const auto goal = pick_goal(kind, context_.objective, candidate.plan, context_.lower_bound, random);
    if (!goal || !accept(candidate, ruin_and_recreate(candidate, *goal, stride, patience, random, budget)))
      return;
  }
}

/// Tries to cover `stride` of the distance to the goal's floor, and shortens the stride after each failure.
std::optional<Candidate> PriorityListOperators::ruin_and_recreate(const Candidate& candidate,
                                                                  const Goal& goal, double& stride,
                                                                  std::int64_t patience, Random& random,
                                                                  WorkBudget& budget) {
  const auto dues = [&] {
    return due_times(goal, goal.end - stride * (goal.end - goal.floor), context_.objective, candidate.plan);
  };
  bool begun = false;
  for (int attempt = 0; attempt < attempts_per_goal && budget.poll(); ++attempt, stride /= stride_shrinkage) {
    if (begun) {
      ruin_and_recreate_.relax(dues());
    } else {
      begun = ruin_and_recreate_.begin(candidate.plan, dues(), budget);
    }
    if (!begun || !ruin_and_recreate_.run(patience, random, budget)) continue;
    if (attempt == 0) stride = std::min(stride * stride_growth, std::max(stride, longest_stride));
    PriorityList list = candidate.list;
    pin_to_plan(list, ruin_and_recreate_.plan());
    return decode(std::move(list), budget);
  }
  return std::nullopt;
}

bool PriorityListOperators::is_optimal(const Cost& cost) const {
  return is_optimal_cost(cost, context_);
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
