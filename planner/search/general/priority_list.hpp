// The general search's genome, a priority list with node choices, and its decoding into a plan.
#pragma once

#include <vector>

#include "planner/genetic/work_budget.hpp"
#include "planner/search/builder/builder.hpp"

namespace blomers::planner {

/// Every list decodes to a valid plan, so operators may change it at will.
struct PriorityList {
  /// By task. Of the tasks that are ready, the one with the lowest key is placed next.
  std::vector<double> keys;
  /// A task takes the nodes and the cores that it has here, if it can; otherwise `rule` chooses.
  model::Plan pins;
  PlacementRule rule;
  std::vector<Time> opening_costs;  ///< those of `rule`, kept here so that a list can be copied
};

/// Sets the keys to the tasks' places in `order`.
void set_order(PriorityList& list, const std::vector<Index>& order);

/// Pins the tasks that `plan` places and lists them first, in order of their starts. A valid plan
/// then decodes to one in which nothing starts later.
void pin_to_plan(PriorityList& list, const model::Plan& plan);

/// The serial schedule generation scheme: places the ready task with the lowest key as early as it fits.
class Decoder {
 public:
  explicit Decoder(const Instance& instance) : instance_(instance), builder_(instance) {}

  /// Null if the budget runs out first. The plan lasts until the next call. The keys become the
  /// places, from 0, in which the tasks were taken.
  const model::Plan* decode(PriorityList& list, WorkBudget& budget);

  /// The same, but once the budget has run out it places the rest in fast mode.
  const model::Plan& decode_anyway(PriorityList& list, WorkBudget& budget);

 private:
  bool place_all(PriorityList& list, WorkBudget& budget, bool anyway);
  Slot pinned_slot(Index task, const model::Plan& pins, double cores);

  const Instance& instance_;
  Builder builder_;
  std::vector<std::pair<double, Index>> heap_;
};

}  // namespace blomers::planner
