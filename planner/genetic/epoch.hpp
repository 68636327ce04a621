// The schedule of an island: how large its population is, and how far it has gone towards converging.
#pragma once

#include <cstddef>
#include <cstdint>

#include "planner/genetic/operators.hpp"

namespace blomers::planner {

/// The generations from one restart to the next. Each epoch has twice the population and the length of the
/// one before, so a search with no known end has always finished one that is worth its time.
///
/// An `age` counts the island's generations. `spent` is the fraction of the search's limit, or 0 if unknown.
class Epoch {
 public:
  /// The one in which an island of this age is.
  Epoch(const GeneticParameters& parameters, std::int64_t age);

  std::size_t population() const { return population_; }

  /// How many of its first individuals, which have no parents, are still to be made.
  std::int64_t founders_left(std::int64_t age) const;

  /// From 0 at its start to 1 at its end, which comes no later than the search's limit.
  double progress(std::int64_t age, double spent) const;

  bool is_over(std::int64_t age, double spent) const;

  /// Begins the next one.
  void advance(std::int64_t age, double spent);

 private:
  std::int64_t length() const { return children_per_member_ * static_cast<std::int64_t>(population_); }

  std::int64_t children_per_member_;
  std::size_t largest_population_;
  std::size_t population_;
  std::int64_t age_at_start_ = 0;
  double spent_at_start_ = 0;
};

}  // namespace blomers::planner
