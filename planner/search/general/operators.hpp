// The general search's genome and operators, for the memetic algorithm.
#pragma once

#include <optional>

#include "planner/search/general/best_plan_reporter.hpp"
#include "planner/search/general/due_times.hpp"
#include "planner/search/general/seeds.hpp"
#include "planner/search/ruin_recreate/ruin_and_recreate.hpp"

namespace blomers::planner {

/// A priority list, and the plan that it decodes to.
struct Candidate {
  PriorityList list;
  model::Plan plan;
  Cost cost;
};

/// What all islands share.
struct SearchContext {
  const Instance& instance;
  const Objective& objective;
  const Seeds& seeds;
  const Parts& parts;
  BestPlanReporter& reporter;
  const Candidate& initial;  ///< the best plan before the search
  Time lower_bound;          ///< for the tasks that `initial` places
};

class PriorityListOperators {
 public:
  using Genome = Candidate;

  explicit PriorityListOperators(const SearchContext& context);

  Candidate create(std::size_t number, Random& random, WorkBudget& budget);
  Candidate recombine(const Candidate& mother, const Candidate& father, Random& random, WorkBudget& budget);
  void mutate(Candidate& candidate, Random& random, WorkBudget& budget);
  void improve(Candidate& candidate, Random& random, WorkBudget& budget);
  static Cost evaluate(const Candidate& candidate) { return candidate.cost; }
  bool is_optimal(const Cost& cost) const;
  static double distance(const Candidate& a, const Candidate& b);

 private:
  std::optional<Candidate> decode(PriorityList list, WorkBudget& budget);
  bool accept(Candidate& candidate, std::optional<Candidate> neighbour) const;
  void hill_climb(Candidate& candidate, std::int64_t patience, Random& random, WorkBudget& budget);
  void tighten(Candidate& candidate, Goal::Kind kind, std::int64_t patience, Random& random,
               WorkBudget& budget);
  std::optional<Candidate> ruin_and_recreate(const Candidate& candidate, const Goal& goal, double& stride,
                                             std::int64_t patience, Random& random, WorkBudget& budget);

  SearchContext context_;
  Decoder decoder_;
  RuinAndRecreate ruin_and_recreate_;
};

/// Whether a plan of this cost leaves nothing to search for.
bool is_optimal_cost(const Cost& cost, const SearchContext& context);

}  // namespace blomers::planner
