// The general search's genome and operators, for the memetic engine.
#pragma once

#include <optional>

#include "planner/search/general/best_plan_reporter.hpp"
#include "planner/search/general/due_times.hpp"
#include "planner/search/general/seeds.hpp"
#include "planner/search/ruin_recreate/ruin_and_recreate.hpp"

namespace blomers::planner {

/// A recipe, and the plan that it gives.
struct Candidate {
  PriorityList recipe;
  model::Plan plan;
  Cost cost;
};

/// What all islands share.
struct Habitat {
  const Instance& instance;
  const Objective& objective;
  const Seeds& seeds;
  const Parts& parts;
  BestPlanReporter& reporter;
  const Candidate& founder;  ///< the best before the search
  Time lower_bound;          ///< for the tasks that the founder places
};

class PoolBreeder {
 public:
  using Genome = Candidate;

  explicit PoolBreeder(const Habitat& habitat);

  Candidate found(std::size_t number, Random& random, WorkBudget& effort);
  Candidate recombine(const Candidate& mother, const Candidate& father, Random& random, WorkBudget& effort);
  void mutate(Candidate& candidate, Random& random, WorkBudget& effort);
  void improve(Candidate& candidate, Random& random, WorkBudget& effort);
  static Cost evaluate(const Candidate& candidate) { return candidate.cost; }
  bool unbeatable(const Cost& cost) const;
  static double distance(const Candidate& a, const Candidate& b);

 private:
  std::optional<Candidate> grow(PriorityList recipe, WorkBudget& effort);
  bool adopt(Candidate& candidate, std::optional<Candidate> rival) const;
  void climb(Candidate& candidate, std::int64_t patience, Random& random, WorkBudget& effort);
  void tighten(Candidate& candidate, DueTimes::Kind kind, std::int64_t patience, Random& random,
               WorkBudget& effort);
  std::optional<Candidate> squeeze(const Candidate& candidate, const DueTimes& goal, double& stride,
                                   std::int64_t patience, Random& random, WorkBudget& effort);

  Habitat habitat_;
  Decoder decoder_;
  RuinAndRecreate squeeze_;
};

/// Whether a plan of this cost leaves nothing to search for.
bool is_unbeatable(const Cost& cost, const Habitat& habitat);

}  // namespace blomers::planner
