#include "planner/search/general/local_search.hpp"

#include <algorithm>
#include <utility>

#include "planner/search/general/variation.hpp"
#include "planner/search/reorder/critical_path_search.hpp"
#include "planner/search/reorder/forward_backward.hpp"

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

// Of the work of the main method, for each other one.
constexpr double least_share = 0.02;
constexpr double most_share = 1;
constexpr double share_growth = 4;
constexpr double share_shrinkage = 0.7;

/// Where ruin and recreate is not the main method, this lets it and hill climbing run at once on small
/// problems.
constexpr double first_credit = 2e6;

/// About the least work of a search that reorders.
constexpr std::int64_t reordering_steps_per_task = 1000;

// Moves without a gain, after which those searches end. Tabu search goes deeper with each candidate.
constexpr int forward_backward_depth = 20;
constexpr int first_tabu_depth = 1000;
constexpr int tabu_depth_growth = 30;
constexpr int most_tabu_depth_per_task = 100;

bool reorders(Method method) {
  return method == Method::critical_path || method == Method::forward_backward;
}

/// The target's jobs keep the ends that they have. Jobs that matter less may end somewhat later.
Target target_of(const Goal& goal, const Objective& objective, const model::Plan& plan) {
  const Time hoped_end =
      goal.kind == Goal::Kind::deadline ? goal.floor : goal.end - first_stride * (goal.end - goal.floor);
  Target target{goal.jobs, goal.end, due_times(goal, hoped_end, objective, plan)};
  const std::vector<Time> present = due_times(goal, goal.end, objective, plan);
  for (const Index job : goal.jobs) target.dues[job] = present[job];
  return target;
}

}  // namespace

LocalSearch::LocalSearch(const SearchContext& context, Decoder& decoder)
    : context_(context),
      decoder_(decoder),
      ruin_and_recreate_(context.instance, context.parts),
      best_(context.initial.cost) {
  best_.unevenness = never;
  const Index tasks = context.instance.task_count();
  const Parts& parts = context.parts;
  const Method main = context.structure.main_method;
  const auto add = [&](Method method, bool applies, bool is_main) {
    if (applies && is_main) main_methods_.push_back(method);
    if (applies && !is_main) others_.push_back({method, least_share, reorders(main) ? first_credit : 0});
  };
  const bool climbs = has_other_objectives(context.instance.problem()) || tasks <= most_tasks_to_climb;
  const bool may_reorder = tasks <= most_tasks_to_reorder;
  add(Method::hill_climbing, parts.hill_climbing && climbs, main == Method::ruin_and_recreate);
  add(Method::ruin_and_recreate, parts.ruin_and_recreate, main == Method::ruin_and_recreate);
  add(Method::critical_path,
      main == Method::critical_path ||
          (parts.critical_path && may_reorder && !context.structure.has_spare_nodes),
      main == Method::critical_path);
  add(Method::forward_backward, parts.forward_backward && may_reorder, main == Method::forward_backward);
}

void LocalSearch::improve(Candidate& candidate, Random& random, WorkBudget& budget) {
  const std::int64_t tasks = context_.instance.task_count();
  const std::int64_t least = tasks * std::min<std::int64_t>(100 * tasks, patience_per_task) + 2000;
  // The local search goes deeper the longer the run has lasted, so that quick gains come first.
  patience_ = std::clamp(budget.spent() / 100, least, 4 * least);
  ++age_;
  const auto work_of = [&](Method method) {
    const std::int64_t before = budget.spent();
    run(method, candidate, random, budget);
    return static_cast<double>(budget.spent() - before);
  };
  double main_work = 0;
  for (const Method method : main_methods_) main_work += work_of(method);
  is_new_best(candidate.cost);
  const bool was_resumed = std::exchange(was_resumed_, false);
  for (Account& account : others_) {
    const auto least_work =
        static_cast<double>(reorders(account.method) ? reordering_steps_per_task * tasks : patience_);
    // With a random credit, a method gets its share on average, however short the searches are.
    if (was_resumed) account.credit = random.unit() * least_work;
    account.credit += account.share * main_work;
    if (account.credit < least_work || context_.is_optimal(candidate.cost)) continue;
    account.credit -= work_of(account.method);
    account.share = std::clamp(account.share * (is_new_best(candidate.cost) ? share_growth : share_shrinkage),
                               least_share, most_share);
  }
}

void LocalSearch::run(Method method, Candidate& candidate, Random& random, WorkBudget& budget) {
  if (method == Method::hill_climbing) return hill_climb(candidate, random, budget);
  for (const Goal::Kind kind : {Goal::Kind::deadline, Goal::Kind::priority, Goal::Kind::makespan}) {
    if (reorders(method)) {
      reorder(method, candidate, kind, random, budget);
    } else {
      tighten(candidate, kind, random, budget);
    }
  }
}

int LocalSearch::tabu_depth() const {
  const std::int64_t most = std::int64_t{most_tabu_depth_per_task} * context_.instance.task_count();
  return static_cast<int>(std::min(first_tabu_depth + tabu_depth_growth * age_, most));
}

/// A more even load alone is no success.
bool LocalSearch::is_new_best(Cost cost) {
  cost.unevenness = never;
  if (cost >= best_) return false;
  best_ = cost;
  return true;
}

void LocalSearch::reorder(Method method, Candidate& candidate, Goal::Kind kind, Random& random,
                          WorkBudget& budget) {
  const Instance& instance = context_.instance;
  const auto goal = pick_goal(kind, context_.objective, candidate.plan, context_.lower_bound, random);
  if (!goal || budget.exhausted()) return;
  if (!vacant_) vacant_.emplace(instance);
  const Target target = target_of(*goal, context_.objective, candidate.plan);
  const bool frees_nodes = context_.structure.has_spare_nodes;
  const std::optional<model::Plan> plan =
      method == Method::critical_path
          ? search_critical_path(instance, *vacant_, candidate.plan, target, frees_nodes, tabu_depth(),
                                 random, budget)
          : search_forward_backward(instance, *vacant_, candidate.plan, target, frees_nodes,
                                    forward_backward_depth, random, budget);
  if (!plan) return;
  // What the method found before the time ran out is not thrown away.
  WorkBudget unlimited([](std::int64_t) { return false; });
  accept(candidate, context_.decode(decoder_, context_.list_near(candidate.list, *plan), unlimited));
  budget.spend(unlimited.spent());
}

/// Accepts a neighbour that is no worse. Returns whether it was better.
bool LocalSearch::accept(Candidate& candidate, std::optional<Candidate> neighbour) const {
  if (!neighbour || neighbour->cost > candidate.cost) return false;
  const bool gained = neighbour->cost < candidate.cost;
  candidate = std::move(*neighbour);
  // A generation can last seconds, so improvements are reported at once.
  if (gained) context_.reporter.offer(candidate.plan, candidate.cost);
  return gained;
}

void LocalSearch::hill_climb(Candidate& candidate, Random& random, WorkBudget& budget) {
  const std::int64_t end = budget.spent() + 16 * patience_;
  std::int64_t last_gain = budget.spent();
  while (budget.spent() < std::min(last_gain + 2 * patience_, end) && !budget.exhausted() &&
         !context_.is_optimal(candidate.cost)) {
    PriorityList list = candidate.list;
    mutate_list(list, candidate.plan, context_.instance, random);
    if (accept(candidate, context_.decode(decoder_, std::move(list), budget))) last_gain = budget.spent();
  }
}

void LocalSearch::tighten(Candidate& candidate, Goal::Kind kind, Random& random, WorkBudget& budget) {
  // Only a full stride to a deadline lowers the number of late jobs.
  double stride = kind == Goal::Kind::deadline ? 1 : first_stride;
  while (stride >= shortest_stride && budget.poll()) {
    const auto goal = pick_goal(kind, context_.objective, candidate.plan, context_.lower_bound, random);
    if (!goal || !accept(candidate, ruin_and_recreate(candidate, *goal, stride, random, budget))) return;
  }
}

/// Tries to cover `stride` of the distance to the goal's floor, and shortens the stride after each failure.
std::optional<Candidate> LocalSearch::ruin_and_recreate(const Candidate& candidate, const Goal& goal,
                                                        double& stride, Random& random, WorkBudget& budget) {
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
    if (!begun || !ruin_and_recreate_.run(patience_, random, budget)) continue;
    if (attempt == 0) stride = std::min(stride * stride_growth, std::max(stride, longest_stride));
    PriorityList list = candidate.list;
    pin_to_plan(list, ruin_and_recreate_.plan());
    return context_.decode(decoder_, std::move(list), budget);
  }
  return std::nullopt;
}

}  // namespace blomers::planner
