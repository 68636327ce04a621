// A priority list with its choices of node, and how it is decoded into a plan.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "planner/genetic/work_budget.hpp"
#include "planner/search/builder/builder.hpp"

namespace blomers::planner {

/// Every recipe gives a valid plan, so operators may change it at will.
struct PriorityList {
  /// By task. Of the tasks that are ready, the one with the lowest key is placed next.
  std::vector<double> keys;
  /// A task takes the nodes and the cores that it has here, if it can; otherwise `greed` chooses.
  model::Plan pins;
  Greed greed;
  std::vector<Time> tolls;  ///< those of `greed`, kept here so that a recipe can be copied
};

/// Sets the keys to the tasks' places in `order`.
void set_order(PriorityList& recipe, const std::vector<Index>& order);

/// Pins the tasks that `plan` places and lists them first, in order of their starts. A valid plan
/// then decodes to one in which nothing starts later.
void follow(PriorityList& recipe, const model::Plan& plan);

class Decoder {
 public:
  explicit Decoder(const Instance& instance) : instance_(instance), builder_(instance) {}

  /// Null if the effort runs out first. The plan lasts until the next call. The keys become the
  /// places, from 0, in which the tasks were taken.
  const model::Plan* decode(PriorityList& recipe, WorkBudget& effort);

  /// The same, but once the effort has run out it places the rest in haste.
  const model::Plan& decode_anyway(PriorityList& recipe, WorkBudget& effort);

 private:
  bool place_all(PriorityList& recipe, WorkBudget& effort, bool anyway);
  Slot pinned_slot(Index task, const model::Plan& pins, double cores);

  const Instance& instance_;
  Builder builder_;
  std::vector<std::pair<double, Index>> heap_;
};

}  // namespace blomers::planner
