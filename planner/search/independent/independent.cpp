#include "planner/search/independent/independent.hpp"

#include <algorithm>
#include <numeric>

#include "planner/search/independent/ejection_search.hpp"
#include "planner/search/machines/evolve_plan.hpp"

namespace blomers::planner {
namespace independent {
namespace {

/// What all islands know before they start.
struct Outset {
  Choices choices;
  std::vector<double> prices;
  Time bound = 0;
  Assignment first;
};

Time makespan_of(const Choices& choices, const Assignment& assignment) {
  return std::ranges::max(loads_of(choices, assignment));
}

/// Gives each task that has no choice yet, dearest first, the machine where its priced time and its
/// overrun of the bound cost least.
void complete(const Outset& outset, Assignment& assignment) {
  const Choices& choices = outset.choices;
  std::vector<Time> loads(choices.machine_count, 0);
  std::vector<std::pair<double, Index>> waiting;
  for (Index task = 0; task < choices.task_count(); ++task) {
    if (assignment[task] == model::none) {
      waiting.emplace_back(-cheapest(choices.of(task), outset.prices), task);
    } else {
      loads[choices.all[assignment[task]].machine] += choices.all[assignment[task]].time;
    }
  }
  std::ranges::sort(waiting);
  for (const auto& [price, task] : waiting) {
    const auto cost = [&](const Choice& choice) {
      const Time overrun = std::max(loads[choice.machine] + choice.time - outset.bound, 0.0);
      return outset.prices[choice.machine] * choice.time + overrun / choices.machine_count;
    };
    const Choice& best = *std::ranges::min_element(choices.of(task), {}, cost);
    assignment[task] = static_cast<Index>(&best - choices.all.data());
    loads[best.machine] += best.time;
  }
}

Outset prepare(const model::Problem& problem, Choices table, const model::Request& request,
               const Parts& parts) {
  Outset outset{std::move(table)};
  const Choices& choices = outset.choices;
  // Prices get a share of the time, unless a count of generations asks for the same plan on every run.
  const double share = request.generations > 0 ? 1 : 0.4;
  WorkBudget effort([&](std::int64_t /*spent*/) { return request.stop && request.stop() >= share; });
  Prices prices = find_prices(choices, effort);
  outset.prices = std::move(prices.of_machine);
  if (!parts.prices) std::ranges::fill(outset.prices, 1.0 / choices.machine_count);
  outset.first.assign(choices.task_count(), model::none);
  for (Index task = 0; task < choices.task_count(); ++task) {
    prices.bound = std::max(prices.bound, std::ranges::min(choices.of(task), {}, &Choice::time).time);
    if (request.earlier != nullptr && task < std::ssize(request.earlier->placements)) {
      outset.first[task] = choices.find(task, request.earlier->placements[task].node);
    }
  }
  outset.bound = round_up_bound(prices.bound, problem, choices);
  complete(outset, outset.first);
  return outset;
}

class AssignmentBreeder {
 public:
  using Genome = Assignment;

  AssignmentBreeder(const Outset& outset, const Parts& parts)
      : outset_(outset),
        choices_(outset.choices),
        search_(choices_, outset.prices, outset.bound, parts.vector_instructions) {}

  Assignment found(std::size_t number, Random& random, WorkBudget& effort) {
    // New offers break ties between alike machines in a new way.
    if (!offers_ || number % 8 == 7)
      offers_.emplace(choices_, outset_.prices, makespan_of(choices_, outset_.first), random);
    Assignment assignment = outset_.first;
    if (number == 0) return assignment;
    for (Index task = 0; task < choices_.task_count(); ++task)
      assignment[task] = offers_->of(task).front().choice;
    mutate(assignment, random, effort);
    return assignment;
  }

  /// Some machines get all their tasks as in the father, so that their close fit is handed on.
  Assignment recombine(const Assignment& mother, const Assignment& father, Random& random,
                       WorkBudget& /*effort*/) const {
    std::vector<bool> from_father;
    for (Index machine = 0; machine < choices_.machine_count; ++machine)
      from_father.push_back(random.chance(0.5));
    Assignment child = mother;
    for (std::size_t task = 0; task < child.size(); ++task) {
      if (from_father[choices_.all[father[task]].machine]) child[task] = father[task];
    }
    return child;
  }

  void mutate(Assignment& assignment, Random& random, WorkBudget& /*effort*/) const {
    for (Index left = choices_.machine_count; left > 0; --left) {
      const Index task = random.below(choices_.task_count());
      assignment[task] = choices_.first[task] + random.below(choices_.count(task));
    }
  }

  void improve(Assignment& assignment, Random& random, WorkBudget& effort) {
    search_.improve(assignment, *offers_, 500 + 15 * choices_.task_count(), random, effort);
  }

  Time evaluate(const Assignment& assignment) const { return makespan_of(choices_, assignment); }
  bool unbeatable(Time makespan) const { return meets_bound(makespan, outset_.bound); }

  static double distance(const Assignment& a, const Assignment& b) {
    const double differing =
        std::inner_product(a.begin(), a.end(), b.begin(), 0, std::plus<>(), std::not_equal_to<>());
    return differing / static_cast<double>(a.size());
  }

 private:
  const Outset& outset_;
  const Choices& choices_;
  std::optional<Offers> offers_;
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
  const Outset outset = prepare(problem, std::move(*choices), request, parts);
  const Breeding breeding{.population = 6, .niche_radius = 0.01, .mutation_chance = 0.1, .patience = 500};
  const auto plan_of = [&](const Assignment& assignment) {
    return to_plan(problem, outset.choices, assignment);
  };
  model::Plan first = plan_of(outset.first);
  first.lower_bound = outset.bound;
  return evolve_plan(
      std::move(first), [&] { return AssignmentBreeder(outset, parts); }, breeding, request, parts, plan_of);
}

}  // namespace blomers::planner
