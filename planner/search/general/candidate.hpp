// An individual of the general search, and what the islands that breed it share.
#pragma once

#include <optional>

#include "planner/genetic/parts.hpp"
#include "planner/search/general/best_plan_reporter.hpp"
#include "planner/search/general/seeds.hpp"
#include "planner/search/general/structure.hpp"

namespace blomers::planner {

/// A priority list, and the plan that it decodes to.
struct Candidate {
  PriorityList list;
  model::Plan plan;
  Cost cost;
};

struct SearchContext {
  const Instance& instance;
  const Objective& objective;
  const Seeds& seeds;
  const Parts& parts;
  BestPlanReporter& reporter;
  const Candidate& initial;  ///< the best plan before the search
  Time lower_bound;          ///< for the tasks that `initial` places
  Structure structure{};

  /// Empty if the budget runs out first.
  std::optional<Candidate> decode(Decoder& decoder, PriorityList list, WorkBudget& budget) const;

  /// `list` with the order and the nodes of `plan`. Tasks for which any node will do are not pinned.
  PriorityList list_near(PriorityList list, const model::Plan& plan) const;

  /// No plan costs less.
  Cost least_cost() const;

  /// Whether a plan of this cost leaves nothing to search for.
  bool is_optimal(const Cost& cost) const;
};

}  // namespace blomers::planner
