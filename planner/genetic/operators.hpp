// What a search supplies to the memetic algorithm: a genome, its genetic operators and their parameters.
#pragma once

#include <concepts>
#include <cstddef>
#include <utility>

#include "core/random.hpp"
#include "planner/genetic/work_budget.hpp"
#include "planner/model/plan.hpp"

namespace blomers::planner {

/// Tuned for each kind of problem.
struct GeneticParameters {
  std::size_t population = 8;  ///< On each island.
  /// If it is larger than `population`, each epoch doubles the population up to this size.
  std::size_t largest_population = 0;
  /// The length of an epoch, after which the island restarts and keeps only its best.
  int children_per_member = 50;
  /// Individuals nearer to each other than this always compete for one place.
  double niche_radius = 0.02;
  /// The radius at the start of an epoch, as a part of the mean distance between its first individuals. It
  /// falls evenly to `niche_radius`.
  double widest_niche = 0;
  /// For a child of two parents. A copy of one parent is always mutated.
  double mutation_chance = 0.2;
  int generations_between_migrations = 16;
  /// An island stops after this many generations without improvement, or after as many as it took to
  /// find the last improvement if that is more.
  int patience = 1000;
};

/// Each island has its own instance, which can therefore keep scratch memory without locks.
template <class Operators>
concept GeneticOperators =
    requires(Operators operators, typename Operators::Genome genome, const typename Operators::Genome& parent,
             Random& random, WorkBudget& budget) {
      /// A valid genome, even with no budget left. Initial individuals are numbered from 0 across the
      /// islands, and only number 0 is always created: make it the earlier plan or the best heuristic.
      { operators.create(std::size_t{}, random, budget) } -> std::same_as<typename Operators::Genome>;
      { operators.recombine(parent, parent, random, budget) } -> std::same_as<typename Operators::Genome>;
      operators.mutate(genome, random, budget);
      operators.improve(genome, random, budget);
      /// A cost of any type that has `<`. Lower is better.
      { operators.evaluate(genome) < operators.evaluate(genome) } -> std::same_as<bool>;
      /// Whether a cost meets the lower bound, which ends the search.
      { operators.is_optimal(operators.evaluate(genome)) } -> std::same_as<bool>;
      /// From 0 for the same to 1 for nothing in common.
      { operators.distance(parent, parent) } -> std::convertible_to<double>;
    };

/// With these too, a search can hand its population to the next, in `Request::state`.
template <class Operators>
concept ResumableOperators = requires(Operators operators, const typename Operators::Genome& genome,
                                      const model::Plan& plan, WorkBudget& budget) {
  { operators.plan_of(genome) } -> std::convertible_to<model::Plan>;
  /// The genome that is nearest to a plan of an earlier problem.
  { operators.genome_of(plan, budget) } -> std::same_as<typename Operators::Genome>;
  /// Tells how many generations earlier searches have run.
  operators.set_age(std::int64_t{});
};

template <class Operators>
struct Individual {
  typename Operators::Genome genome;
  decltype(std::declval<Operators&>().evaluate(genome)) cost;
  std::int64_t generation = 0;  ///< In which it was created.
};

}  // namespace blomers::planner
