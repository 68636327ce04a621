#include "planner/search/independent/independent.hpp"

#include <algorithm>
#include <numeric>

#include "planner/search/independent/ejection_search.hpp"
#include "planner/search/machines/evolve_plan.hpp"

namespace blomers::planner {
namespace independent {
namespace {

/// What all islands share.
struct AssignmentContext {
  Choices choices;
  std::vector<double> prices;
  Time bound = 0;
  Assignment first;
};

Time makespan_of(const Choices& choices, const Assignment& assignment) {
  return std::ranges::max(loads_of(choices, assignment));
}

/// Gives each task, costliest first, the machine where its priced time and its overrun of the bound cost
/// least.
Assignment assign_greedily(const AssignmentContext& context) {
  const Choices& choices = context.choices;
  Assignment assignment(choices.task_count());
  std::vector<Time> loads(choices.machine_count, 0);
  std::vector<std::pair<double, Index>> waiting;
  waiting.reserve(assignment.size());
  for (Index task = 0; task < choices.task_count(); ++task)
    waiting.emplace_back(-cheapest(choices.of(task), context.prices), task);
  std::ranges::sort(waiting);
  for (const auto& [price, task] : waiting) {
    const auto cost = [&](const Choice& choice) {
      const Time overrun = std::max(loads[choice.machine] + choice.time - context.bound, 0.0);
      return context.prices[choice.machine] * choice.time + overrun / choices.machine_count;
    };
    const Choice& best = *std::ranges::min_element(choices.of(task), {}, cost);
    assignment[task] = static_cast<Index>(&best - choices.all.data());
    loads[best.machine] += best.time;
  }
  return assignment;
}

AssignmentContext prepare(const model::Problem& problem, Choices table, const model::Request& request,
                          const Parts& parts) {
  AssignmentContext context{std::move(table)};
  const Choices& choices = context.choices;
  // Prices get a share of the time, unless a count of generations asks for the same plan on every run.
  const double share = request.generations > 0 ? 1 : 0.4;
  WorkBudget budget([&](std::int64_t /*spent*/) { return request.stop && request.stop() >= share; });
  Prices prices = find_prices(choices, budget);
  context.prices = std::move(prices.of_machine);
  if (!parts.prices) std::ranges::fill(context.prices, 1.0 / choices.machine_count);
  for (Index task = 0; task < choices.task_count(); ++task) {
    prices.bound = std::max(prices.bound, std::ranges::min(choices.of(task), {}, &Choice::time).time);
  }
  context.bound = round_up_bound(prices.bound, problem, choices);
  context.first = assign_greedily(context);
  return context;
}

class AssignmentOperators {
 public:
  using Genome = Assignment;

  AssignmentOperators(const AssignmentContext& context, const Parts& parts)
      : context_(context),
        choices_(context.choices),
        search_(choices_, context.prices, context.bound, parts.vector_instructions) {}

  Assignment create(std::size_t number, Random& random, WorkBudget& budget) {
    // New candidate lists break ties between identical machines in a new way.
    if (!candidates_ || number % 8 == 7)
      candidates_.emplace(choices_, context_.prices, makespan_of(choices_, context_.first), random);
    Assignment assignment = context_.first;
    if (number == 0) return assignment;
    for (Index task = 0; task < choices_.task_count(); ++task)
      assignment[task] = candidates_->of(task).front().choice;
    mutate(assignment, random, budget);
    return assignment;
  }

  /// Crossover by machine: some get all their tasks as in the father, so that a tight packing is inherited.
  Assignment recombine(const Assignment& mother, const Assignment& father, Random& random,
                       WorkBudget& /*budget*/) const {
    std::vector<bool> from_father;
    for (Index machine = 0; machine < choices_.machine_count; ++machine)
      from_father.push_back(random.chance(0.5));
    Assignment child = mother;
    for (std::size_t task = 0; task < child.size(); ++task) {
      if (from_father[choices_.all[father[task]].machine]) child[task] = father[task];
    }
    return child;
  }

  void mutate(Assignment& assignment, Random& random, WorkBudget& /*budget*/) const {
    for (Index left = choices_.machine_count; left > 0; --left) {
      const Index task = random.below(choices_.task_count());
      assignment[task] = choices_.first[task] + random.below(choices_.count(task));
    }
  }

  void improve(Assignment& assignment, Random& random, WorkBudget& budget) {
    search_.improve(assignment, *candidates_, 500 + 15 * choices_.task_count(), random, budget);
  }

  Time evaluate(const Assignment& assignment) const { return makespan_of(choices_, assignment); }
  bool is_optimal(Time makespan) const { return meets_bound(makespan, context_.bound); }

  static double distance(const Assignment& a, const Assignment& b) {
    const double differing =
        std::inner_product(a.begin(), a.end(), b.begin(), 0, std::plus<>(), std::not_equal_to<>());
    return differing / static_cast<double>(a.size());
  }

 private:
  const AssignmentContext& context_;
  const Choices& choices_;
  std::optional<CandidateList> candidates_;
  EjectionSearch search_;
};

model::Plan to_plan(const model::Problem& problem, const Choices& choices, const Assignment& assignment) {
  model::Plan plan;
  std::vector<Time> free_at(choices.machine_count, 0);
  for (Index task = 0; task < choices.task_count(); ++task) {
    const auto [machine, time] = choices.all[assignment[task]];
    const Time start = std::exchange(free_at[machine], free_at[machine] + time);
    plan.placements.push_back(
        {.node = machine, .start = start, .end = start + time, .cores = problem.shape_of(task).demand[0]});
  }
  plan.makespan = std::ranges::max(free_at);
  return plan;
}

bool all_free_at_once(const model::Problem& problem) {
  return std::ranges::all_of(problem.tasks, [&](const model::Problem::Task& task) {
    return task.after.empty() && problem.jobs[task.job].release <= 0;
  });
}

}  // namespace
}  // namespace independent

std::optional<model::Plan> plan_independent(const model::Problem& problem, const model::Request& request,
                                            const Parts& parts) {
  using namespace independent;
  if (!all_free_at_once(problem)) return std::nullopt;
  std::optional<Choices> choices = as_one_task_machines(problem);
  if (!choices) return std::nullopt;
  const AssignmentContext context = prepare(problem, std::move(*choices), request, parts);
  const GeneticParameters parameters{
      .population = 6, .niche_radius = 0.01, .mutation_chance = 0.1, .patience = 500};
  const auto plan_of = [&](const Assignment& assignment) {
    return to_plan(problem, context.choices, assignment);
  };
  model::Plan first = plan_of(context.first);
  first.lower_bound = context.bound;
  return evolve_plan(
      std::move(first), [&] { return AssignmentOperators(context, parts); }, parameters, request, parts,
      plan_of);
}

}  // namespace blomers::planner
