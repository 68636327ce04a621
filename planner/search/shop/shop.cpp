#include "planner/search/shop/shop.hpp"

#include "planner/baselines/baselines.hpp"
#include "planner/bound/bound.hpp"
#include "planner/search/machines/evolve_plan.hpp"
#include "planner/search/shop/tabu_search.hpp"

namespace blomers::planner {
namespace shop {
namespace {

class SequenceOperators {
 public:
  using Genome = Sequence;

  SequenceOperators(const ShopInstance& instance, const Sequence& first, Time bound)
      : instance_(instance), first_(first), bound_(bound), tabu_search_(instance) {}

  Sequence create(std::size_t number, Random& random, WorkBudget& /*budget*/) const {
    return number == 0 ? first_ : dispatch(instance_, 0.5, random);
  }

  /// Path relinking in one step: the child lies on the straight line between its parents' start
  /// times, so it keeps every order of two tasks on which they agree.
  Sequence recombine(const Sequence& mother, const Sequence& father, Random& random,
                     WorkBudget& /*budget*/) const {
    const double fraction = 0.25 + 0.5 * random.unit();
    std::vector<Time> starts = mother.start;
    std::vector<Index> choice = mother.choice;
    for (Index task = 0; task < instance_.task_count(); ++task) {
      starts[task] += fraction * (father.start[task] - mother.start[task]);
      if (random.chance(fraction)) choice[task] = father.choice[task];
    }
    return sequence_near(instance_, starts, std::move(choice));
  }

  /// Perturbs the tasks around one moment of the plan.
  void mutate(Sequence& sequence, Random& random, WorkBudget& /*budget*/) const {
    const Time moment = sequence.makespan * random.unit();
    const Time reach = sequence.makespan * 0.15;
    for (Index task = 0; task < instance_.task_count(); ++task) {
      if (std::abs(sequence.start[task] - moment) > reach) continue;
      sequence.start[task] += reach * (random.unit() - 0.5);
      if (random.chance(0.1))
        sequence.choice[task] = instance_.choices.first[task] + random.below(instance_.choices.count(task));
    }
    sequence = sequence_near(instance_, sequence.start, sequence.choice);
  }

  /// Shallow at first for a quick answer, and deeper as the search goes on.
  void improve(Sequence& sequence, Random& random, WorkBudget& budget) {
    const int depth = std::min(500 + 20 * improved_++, 100 * instance_.task_count());
    tabu_search_.improve(sequence, depth, random, budget);
  }

  Time evaluate(Sequence& sequence) const {
    compute_starts(instance_, sequence);
    return sequence.makespan;
  }

  bool is_optimal(Time makespan) const { return meets_bound(makespan, bound_); }

  /// A task counts in full if it is on another machine, or several positions away on the same.
  double distance(const Sequence& a, const Sequence& b) const {
    constexpr Index far = 4;
    Index sum = 0;
    for (Index task = 0; task < instance_.task_count(); ++task) {
      sum += a.choice[task] == b.choice[task] ? std::min(std::abs(a.position[task] - b.position[task]), far)
                                              : far;
    }
    return static_cast<double>(sum) / (far * instance_.task_count());
  }

 private:
  const ShopInstance& instance_;
  const Sequence& first_;
  Time bound_;
  TabuSearch tabu_search_;
  int improved_ = 0;
};

/// Keeps the machines and the order of `plan`. A task that it puts on no valid choice follows as in `fresh`.
Sequence sequence_of(const ShopInstance& instance, const model::Plan& plan, Sequence fresh) {
  for (Index task = 0; task < instance.task_count(); ++task) {
    const Index choice = instance.choices.find(task, plan.placements[task].node);
    if (choice == model::none) {
      fresh.start[task] += plan.makespan;
    } else {
      fresh.choice[task] = choice;
      fresh.start[task] = plan.placements[task].start;
    }
  }
  return sequence_near(instance, fresh.start, fresh.choice);
}

/// The better of priority dispatching and HEFT.
Sequence first_sequence(const model::Problem& problem, const ShopInstance& instance,
                        const model::Request& request) {
  Random random(request.seed);
  Sequence dispatched = dispatch(instance, 0, random);
  if (request.stopped()) return dispatched;
  const model::Plan heft =
      plan_baseline(problem, {.algorithm = model::Algorithm::heft, .stop = request.stop});
  return heft.makespan < dispatched.makespan ? sequence_of(instance, heft, std::move(dispatched))
                                             : dispatched;
}

model::Plan to_plan(const model::Problem& problem, const ShopInstance& instance, const Sequence& sequence) {
  model::Plan plan{.makespan = sequence.makespan};
  for (Index task = 0; task < instance.task_count(); ++task) {
    const auto [machine, time] = instance.choices.all[sequence.choice[task]];
    const Time start = sequence.start[task];
    plan.placements.push_back(
        {.node = machine, .start = start, .end = start + time, .cores = problem.shape_of(task).demand[0]});
  }
  return plan;
}

}  // namespace
}  // namespace shop

std::optional<model::Plan> plan_shop(const model::Problem& problem, const model::Request& request,
                                     const Parts& parts) {
  const std::optional<shop::ShopInstance> instance = shop::as_shop(problem);
  if (!instance) return std::nullopt;
  const shop::Sequence initial = shop::first_sequence(problem, *instance, request);
  const auto plan_of = [&](const shop::Sequence& sequence) {
    return shop::to_plan(problem, *instance, sequence);
  };
  model::Plan first = plan_of(initial);
  const model::Time bound = first.lower_bound =
      round_up_bound(lower_bound(problem, first), problem, instance->choices);
  const GeneticParameters parameters{
      .population = 10, .niche_radius = 0.15, .mutation_chance = 0.1, .patience = 1000};
  return evolve_plan(
      std::move(first), [&] { return shop::SequenceOperators(*instance, initial, bound); }, parameters,
      request, parts, plan_of);
}

}  // namespace blomers::planner
