#include "planner/search/builder/builder.hpp"

#include <algorithm>
#include <cmath>

namespace blomers::planner {

double next_core_count(const model::Problem::Shape& shape, double cores, double node_cores) {
  if (shape.max_cores <= cores) return 0;
  const double next = std::floor(std::min({std::max(2 * cores, 1.0), 1.0 * shape.max_cores, node_cores}));
  return next > cores ? next : 0;
}

Builder::Builder(const Instance& instance)
    : instance_(instance),
      bookings_(instance),
      arrivals_(instance),
      first_frontier_(instance.problem(), instance.precedence()),
      frontier_(first_frontier_) {
  record_running();
}

void Builder::clear() {
  bookings_.clear();
  arrivals_.clear();
  frontier_ = first_frontier_;
  samples_ = 0;
  record_running();
}

void Builder::record_running() {
  plan_.placements.assign(instance_.task_count(), {});
  plan_.other_nodes.clear();
  plan_.makespan = 0;
  loads_.assign(instance_.node_count(), 0);
  for (const auto& [task, nodes, start, end, cores] : instance_.problem().running) {
    if (!nodes.empty())
      record(task, {{nodes.front(), none, start, end, cores}, {nodes.begin() + 1, nodes.end()}});
  }
}

void Builder::record(Index task, const Slot& slot) {
  model::Placement& placement = plan_.placements[task];
  placement = static_cast<const model::Placement&>(slot);
  placement.others = slot.other_nodes.empty() ? none : static_cast<Index>(plan_.other_nodes.size());
  plan_.other_nodes.insert(plan_.other_nodes.end(), slot.other_nodes.begin(), slot.other_nodes.end());
  plan_.makespan = std::max(plan_.makespan, slot.end);
  arrivals_.record(task, placement);
  const double area = std::max(slot.end - std::max(slot.start, 0.0), 0.0) * slot.cores;
  loads_[slot.node] += area / std::max(instance_.cores(slot.node), 1.0);
  for (const Index node : slot.other_nodes) loads_[node] += area / std::max(instance_.cores(node), 1.0);
}

void Builder::place(Index task, const Slot& slot) {
  if (!slot.placed()) return;
  bookings_.hold(task, slot, slot.node);
  for (const Index node : slot.other_nodes) bookings_.hold(task, slot, node);
  record(task, slot);
  frontier_.finish(task);
}

Slot Builder::earliest(Index task, Index node, Time not_before, double cores) {
  cores = std::max(cores, instance_.least_cores(task));
  const Time ready = std::max(not_before, arrivals_.ready_on(task, node));
  const Time duration = instance_.duration(task, node, cores);
  const Time start = bookings_.earliest(task, {node, none, ready, ready + duration, cores}, never);
  return start == never ? Slot{} : Slot{{node, none, start, start + duration, cores}};
}

double Builder::score_beyond_start(Index task, const model::Placement& wanted,
                                   const PlacementRule& rule) const {
  const Time duration = wanted.end - wanted.start;
  const double least = instance_.least_cores(task);
  double score = rule.duration_weight * duration;
  if (wanted.cores > least) score += rule.area_weight * duration * (wanted.cores / std::max(least, 1.0) - 1);
  if (rule.load_weight > 0) {
    const Time added = duration * wanted.cores / std::max(instance_.cores(wanted.node), 1.0);
    score += rule.load_weight * (loads_[wanted.node] + added / 2);
  }
  if (rule.dislike_weight > 0) {
    score += rule.dislike_weight * instance_.dislike(task, wanted.node) * instance_.mean_duration(task);
  }
  if (!rule.opening_costs.empty() && loads_[wanted.node] == 0) score += rule.opening_costs[wanted.node];
  return score;
}

void Builder::consider(Index task, Index node, const PlacementRule& rule, Time ready, Choice& choice) {
  const model::Problem::Shape& shape = instance_.problem().shape_of(task);
  if (instance_.precedence().has_transfers()) ready = std::max(ready, arrivals_.ready_on(task, node));
  double cores = std::max(instance_.least_cores(task), rule.cores);
  do {
    const Time duration = instance_.duration(task, node, cores);
    const model::Placement wanted{node, none, ready, ready + duration, cores};
    const double rest = score_beyond_start(task, wanted, rule);
    const Time limit = choice.score - rest - time_grain / 100;
    const Time start = ready <= limit ? bookings_.earliest(task, wanted, limit) : never;
    if (start != never) choice = {{node, none, start, start + duration, cores}, start + rest};
    cores = rule.cores > 0 || shape.max_cores == 0 ? 0 : next_core_count(shape, cores, instance_.cores(node));
    steps_ += 4;
  } while (cores > 0);
}

void Builder::consider_hosts(Index task, std::size_t stride, const PlacementRule& rule, Time ready,
                             Choice& choice) {
  const std::span<const Index> hosts = instance_.hosts(task);
  const bool ever_slower =
      instance_.problem().tasks[task].durations == none && instance_.problem().shape_of(task).max_cores == 0;
  for (std::size_t i = stride > 1 ? samples_++ % stride : 0; i < hosts.size(); i += stride) {
    if (ever_slower && ready + rule.duration_weight * instance_.duration(task, hosts[i]) >= choice.score)
      return;
    consider(task, hosts[i], rule, ready, choice);
  }
}

Slot Builder::best(Index task, const PlacementRule& rule, Time not_before) {
  const auto node_count = static_cast<std::size_t>(instance_.problem().shape_of(task).node_count);
  const std::size_t sample = std::max(rule.breadth, 4 * node_count);
  const std::size_t stride =
      rule.breadth == 0 ? 1 : std::max<std::size_t>(instance_.hosts(task).size() / sample, 1);
  if (node_count > 1) {
    const Slot slot = best_multi_node(task, stride, rule, not_before);
    return slot.placed() || stride == 1 ? slot : best_multi_node(task, 1, rule, not_before);
  }
  const Time ready = std::max(not_before, arrivals_.ready(task));
  Choice choice;
  if (stride > 1) {
    const Index sender = arrivals_.last_sender(task);
    if (sender != none && instance_.admits(task, sender)) consider(task, sender, rule, ready, choice);
    consider_hosts(task, stride, rule, ready, choice);
  }
  if (!choice.placement.placed()) consider_hosts(task, 1, rule, ready, choice);
  return {choice.placement};
}

}  // namespace blomers::planner
