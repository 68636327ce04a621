#include "planner/search/shop/shop.hpp"

#include "planner/baselines/baselines.hpp"
#include "planner/bound/bound.hpp"
#include "planner/search/machines/evolve_plan.hpp"
#include "planner/search/shop/tabu_search.hpp"

namespace blomers::planner {
namespace shop {
namespace {

class SequenceBreeder {
 public:
  using Genome = Sequence;

  SequenceBreeder(const ShopInstance& floor, const Sequence& first, Time bound)
      : floor_(floor), first_(first), bound_(bound), tabu_search_(floor) {}

  Sequence found(std::size_t number, Random& random, WorkBudget& /*effort*/) const {
    return number == 0 ? first_ : dispatch(floor_, 0.5, random);
  }

  /// Path relinking in one stride: the child lies on the straight line between its parents' start
  /// times, so it keeps every order of two tasks on which they agree.
  Sequence recombine(const Sequence& mother, const Sequence& father, Random& random,
                     WorkBudget& /*effort*/) const {
    const double way = 0.25 + 0.5 * random.unit();
    std::vector<Time> starts = mother.start;
    std::vector<Index> choice = mother.choice;
    for (Index task = 0; task < floor_.task_count(); ++task) {
      starts[task] += way * (father.start[task] - mother.start[task]);
      if (random.chance(way)) choice[task] = father.choice[task];
    }
    return sequence_near(floor_, starts, std::move(choice));
  }

  /// Shakes the tasks around one moment of the plan.
  void mutate(Sequence& sequence, Random& random, WorkBudget& /*effort*/) const {
    const Time moment = sequence.makespan * random.unit();
    const Time reach = sequence.makespan * 0.15;
    for (Index task = 0; task < floor_.task_count(); ++task) {
      if (std::abs(sequence.start[task] - moment) > reach) continue;
      sequence.start[task] += reach * (random.unit() - 0.5);
      if (random.chance(0.1))
        sequence.choice[task] = floor_.choices.first[task] + random.below(floor_.choices.count(task));
    }
    sequence = sequence_near(floor_, sequence.start, sequence.choice);
  }

  /// Shallow at first for a quick answer, and deeper as the search goes on.
  void improve(Sequence& sequence, Random& random, WorkBudget& effort) {
    const int depth = std::min(500 + 20 * improved_++, 100 * floor_.task_count());
    tabu_search_.improve(sequence, depth, random, effort);
  }

  Time evaluate(Sequence& sequence) const {
    settle(floor_, sequence);
    return sequence.makespan;
  }

  bool unbeatable(Time makespan) const { return meets_bound(makespan, bound_); }

  /// A task counts in full if it is on another machine, or several turns away on the same.
  double distance(const Sequence& a, const Sequence& b) const {
    constexpr Index far = 4;
    Index sum = 0;
    for (Index task = 0; task < floor_.task_count(); ++task) {
      sum += a.choice[task] == b.choice[task] ? std::min(std::abs(a.turn[task] - b.turn[task]), far) : far;
    }
    return static_cast<double>(sum) / (far * floor_.task_count());
  }

 private:
  const ShopInstance& floor_;
  const Sequence& first_;
  Time bound_;
  TabuSearch tabu_search_;
  int improved_ = 0;
};

/// Tasks that had a place keep their machine and order. The others follow as `fresh` has them.
Sequence resume(const ShopInstance& floor, const model::Plan& earlier, Sequence fresh) {
  for (Index task = 0; task < floor.task_count(); ++task) {
    const bool known = task < std::ssize(earlier.placements);
    const Index choice = known ? floor.choices.find(task, earlier.placements[task].node) : model::none;
    if (choice == model::none) {
      fresh.start[task] += earlier.makespan;
    } else {
      fresh.choice[task] = choice;
      fresh.start[task] = earlier.placements[task].start;
    }
  }
  return sequence_near(floor, fresh.start, fresh.choice);
}

/// The earlier plan, or else the better of two heuristics.
Sequence first_sequence(const model::Problem& problem, const ShopInstance& floor,
                        const model::Request& request) {
  Random random(request.seed);
  Sequence dispatched = dispatch(floor, 0, random);
  if (request.earlier != nullptr) return resume(floor, *request.earlier, std::move(dispatched));
  if (request.stopped()) return dispatched;
  const model::Plan heft =
      plan_baseline(problem, {.algorithm = model::Algorithm::heft, .stop = request.stop});
  return heft.makespan < dispatched.makespan ? resume(floor, heft, std::move(dispatched)) : dispatched;
}

model::Plan to_plan(const model::Problem& problem, const ShopInstance& floor, const Sequence& sequence) {
  model::Plan plan{.makespan = sequence.makespan};
  for (Index task = 0; task < floor.task_count(); ++task) {
    const auto [machine, time] = floor.choices.all[sequence.choice[task]];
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
  const std::optional<shop::ShopInstance> floor = shop::as_floor(problem);
  if (!floor) return std::nullopt;
  const shop::Sequence founder = shop::first_sequence(problem, *floor, request);
  const auto plan_of = [&](const shop::Sequence& sequence) {
    return shop::to_plan(problem, *floor, sequence);
  };
  model::Plan first = plan_of(founder);
  const model::Time bound = first.lower_bound =
      round_up_bound(lower_bound(problem, first), problem, floor->choices);
  const Breeding breeding{.population = 10, .niche_radius = 0.15, .mutation_chance = 0.1, .patience = 1000};
  return evolve_plan(
      std::move(first), [&] { return shop::SequenceBreeder(*floor, founder, bound); }, breeding, request,
      parts, plan_of);
}

}  // namespace blomers::planner
