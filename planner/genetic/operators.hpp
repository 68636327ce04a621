// What a kind of problem gives the memetic engine: its genome, and the operators on it.
#pragma once

#include <concepts>
#include <cstddef>
#include <utility>

#include "core/random.hpp"
#include "planner/genetic/work_budget.hpp"

namespace blomers::planner {

/// The numbers that suit a kind of problem.
struct Breeding {
  std::size_t population = 8;  ///< On each island.
  /// Individuals nearer to each other than this compete for one place.
  double niche_radius = 0.02;
  /// For a child of two parents. A copy of one parent is always mutated.
  double mutation_chance = 0.2;
  int generations_between_migrations = 16;
  /// After so many children in a row are turned away, all but the best make room for new founders.
  int rejections_before_renewal = 50;
  /// An island rests after so many generations without gain, or as many as led to its last gain.
  int patience = 1000;
};

/// Each island has a breeder of its own, which may so keep scratch memory without locks.
template <class B>
concept Breeder = requires(B breeder, typename B::Genome genome, const typename B::Genome& parent,
                           Random& random, WorkBudget& effort) {
  /// A valid genome, even with no effort left. Founders are numbered from 0 across the islands, and
  /// only number 0 is sure to be asked for: make it the earlier plan or the best heuristic.
  { breeder.found(std::size_t{}, random, effort) } -> std::same_as<typename B::Genome>;
  { breeder.recombine(parent, parent, random, effort) } -> std::same_as<typename B::Genome>;
  breeder.mutate(genome, random, effort);
  breeder.improve(genome, random, effort);
  /// A cost of any type that has `<`. Lower is better.
  { breeder.evaluate(genome) < breeder.evaluate(genome) } -> std::same_as<bool>;
  /// Whether a cost meets the lower bound, which ends the search.
  { breeder.unbeatable(breeder.evaluate(genome)) } -> std::same_as<bool>;
  /// From 0 for the same to 1 for nothing in common.
  { breeder.distance(parent, parent) } -> std::convertible_to<double>;
};

template <class B>
struct Individual {
  typename B::Genome genome;
  decltype(std::declval<B&>().evaluate(genome)) cost;
  std::int64_t generation = 0;  ///< In which it was bred.
};

}  // namespace blomers::planner
