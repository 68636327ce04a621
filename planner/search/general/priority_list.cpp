#include "planner/search/general/priority_list.hpp"

#include <algorithm>
#include <functional>

namespace blomers::planner {
namespace {

constexpr std::size_t fast_mode_breadth = 8;

/// The last tasks, such as a job added to an existing plan, get a full search even when time is up.
constexpr double affordable_tries = 500'000;
constexpr double tries_per_placement = 300;

}  // namespace

void set_order(PriorityList& list, const std::vector<Index>& order) {
  for (std::size_t place = 0; place < order.size(); ++place)
    list.keys[order[place]] = static_cast<double>(place);
}

void pin_to_plan(PriorityList& list, const model::Plan& plan) {
  list.pins = plan;
  list.pins.placements.resize(list.keys.size());
  Time last = 0;
  for (const model::Placement& placement : plan.placements) last = std::max(last, placement.start);
  for (std::size_t task = 0; task < list.keys.size(); ++task) {
    const model::Placement& placement = list.pins.placements[task];
    list.keys[task] = placement.placed() ? placement.start : last + 2 + list.keys[task];
  }
}

const model::Plan* Decoder::decode(PriorityList& list, WorkBudget& budget) {
  return place_all(list, budget, false) ? &builder_.plan() : nullptr;
}

const model::Plan& Decoder::decode_anyway(PriorityList& list, WorkBudget& budget) {
  place_all(list, budget, true);
  return builder_.plan();
}

Slot Decoder::pinned_slot(Index task, const model::Plan& pins, double cores) {
  const model::Placement& pin = pins.placements[task];
  const auto admits = [&](Index node) {
    return node < instance_.node_count() && instance_.admits(task, node);
  };
  if (!pin.placed() || !admits(pin.node)) return {};
  if (instance_.problem().shape_of(task).node_count == 1) return builder_.earliest(task, pin.node, 0, cores);
  const std::vector<Index> nodes = pins.nodes_of(instance_.problem(), task);
  const bool whole = std::ranges::all_of(nodes, [&](Index node) { return node != none && admits(node); });
  return whole ? builder_.earliest_multi_node(task, nodes, 0, cores) : Slot{};
}

bool Decoder::place_all(PriorityList& list, WorkBudget& budget, bool anyway) {
  builder_.clear();
  heap_.clear();
  PlacementRule rule = list.rule;
  rule.opening_costs = list.opening_costs;
  for (double place = 0;; ++place) {
    for (Index task = builder_.take_ready(); task != none; task = builder_.take_ready()) {
      heap_.emplace_back(list.keys[task], task);
      std::ranges::push_heap(heap_, std::greater{});
    }
    if (heap_.empty()) return true;
    std::ranges::pop_heap(heap_, std::greater{});
    const Index task = heap_.back().second;
    heap_.pop_back();
    list.keys[task] = place;

    const double cores = list.pins.placements[task].cores;
    const bool in_range =
        cores >= instance_.least_cores(task) && cores <= instance_.problem().shape_of(task).max_cores;
    rule.cores = in_range ? cores : 0;
    Slot slot = pinned_slot(task, list.pins, rule.cores);
    const bool pinned = slot.placed();
    if (!pinned) slot = builder_.best(task, rule);
    if (!slot.placed()) slot = builder_.best(task);
    builder_.place(task, slot);

    // Pinned tasks are quick, and fast mode would move them.
    if (budget.spend(builder_.take_steps() + 30) || (pinned && anyway)) continue;
    if (!anyway) return false;
    if ((instance_.task_count() - place) * (instance_.node_count() + tries_per_placement) < affordable_tries)
      continue;
    builder_.use_fast_mode();
    rule.breadth = fast_mode_breadth;
  }
}

}  // namespace blomers::planner
