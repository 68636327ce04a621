// The general search's operators, for the memetic algorithm.
#pragma once

#include "planner/search/general/local_search.hpp"

namespace blomers::planner {

class PriorityListOperators {
 public:
  using Genome = Candidate;

  /// `context` must outlive it.
  explicit PriorityListOperators(const SearchContext& context);
  PriorityListOperators(const PriorityListOperators&) = delete;
  PriorityListOperators& operator=(const PriorityListOperators&) = delete;

  Candidate create(std::size_t number, Random& random, WorkBudget& budget);
  Candidate recombine(const Candidate& mother, const Candidate& father, Random& random, WorkBudget& budget);
  void mutate(Candidate& candidate, Random& random, WorkBudget& budget);
  void improve(Candidate& candidate, Random& random, WorkBudget& budget) {
    local_search_.improve(candidate, random, budget);
  }
  static Cost evaluate(const Candidate& candidate) { return candidate.cost; }
  bool is_optimal(const Cost& cost) const { return context_.is_optimal(cost); }
  double distance(const Candidate& a, const Candidate& b) const;

  static const model::Plan& plan_of(const Candidate& candidate) { return candidate.plan; }
  Candidate genome_of(const model::Plan& plan, WorkBudget& budget);
  void set_age(std::int64_t generations) { local_search_.set_age(generations); }

 private:
  Candidate decode_or(PriorityList list, const Candidate& otherwise, WorkBudget& budget);
  Candidate dispatch_if_better(Candidate candidate, double noise, Random& random, WorkBudget& budget);

  const SearchContext& context_;
  Decoder decoder_;
  LocalSearch local_search_;
};

}  // namespace blomers::planner
