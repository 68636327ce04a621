#include "planner/search/general/priority_list.hpp"

#include <algorithm>

namespace blomers::planner {
namespace {

constexpr std::size_t hasty_breadth = 8;

/// The last tasks, such as a job added to a standing plan, are placed with care even when time is up.
constexpr double affordable_tries = 500'000;
constexpr double tries_of_a_placing = 300;

}  // namespace

void set_order(PriorityList& recipe, const std::vector<Index>& order) {
  for (std::size_t place = 0; place < order.size(); ++place)
    recipe.keys[order[place]] = static_cast<double>(place);
}

void follow(PriorityList& recipe, const model::Plan& plan) {
  recipe.pins = plan;
  recipe.pins.placements.resize(recipe.keys.size());
  Time last = 0;
  for (const model::Placement& placement : plan.placements) last = std::max(last, placement.start);
  for (std::size_t task = 0; task < recipe.keys.size(); ++task) {
    const model::Placement& placement = recipe.pins.placements[task];
    recipe.keys[task] = placement.placed() ? placement.start : last + 2 + recipe.keys[task];
  }
}

const model::Plan* Decoder::decode(PriorityList& recipe, WorkBudget& effort) {
  return place_all(recipe, effort, false) ? &builder_.plan() : nullptr;
}

const model::Plan& Decoder::decode_anyway(PriorityList& recipe, WorkBudget& effort) {
  place_all(recipe, effort, true);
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
  return whole ? builder_.earliest_together(task, nodes, 0, cores) : Slot{};
}

bool Decoder::place_all(PriorityList& recipe, WorkBudget& effort, bool anyway) {
  builder_.clear();
  heap_.clear();
  Greed greed = recipe.greed;
  greed.tolls = recipe.tolls;
  for (double place = 0;; ++place) {
    for (Index task = builder_.take_ready(); task != none; task = builder_.take_ready()) {
      heap_.emplace_back(recipe.keys[task], task);
      std::ranges::push_heap(heap_, std::greater{});
    }
    if (heap_.empty()) return true;
    std::ranges::pop_heap(heap_, std::greater{});
    const Index task = heap_.back().second;
    heap_.pop_back();
    recipe.keys[task] = place;

    const double cores = recipe.pins.placements[task].cores;
    const bool in_range =
        cores >= instance_.least_cores(task) && cores <= instance_.problem().shape_of(task).max_cores;
    greed.cores = in_range ? cores : 0;
    Slot slot = pinned_slot(task, recipe.pins, greed.cores);
    const bool pinned = slot.placed();
    if (!pinned) slot = builder_.best(task, greed);
    if (!slot.placed()) slot = builder_.best(task);
    builder_.place(task, slot);

    // Pinned tasks are quick, and haste would move them.
    if (effort.spend(builder_.take_steps() + 30) || (pinned && anyway)) continue;
    if (!anyway) return false;
    if ((instance_.task_count() - place) * (instance_.node_count() + tries_of_a_placing) < affordable_tries)
      continue;
    builder_.hurry();
    greed.breadth = hasty_breadth;
  }
}

}  // namespace blomers::planner
