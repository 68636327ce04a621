// How the builder places tasks that hold several nodes at once.
#include <algorithm>
#include <tuple>

#include "planner/search/builder/builder.hpp"

namespace blomers::planner {

Slot Builder::earliest_multi_node(Index task, std::span<const Index> nodes, Time not_before, double cores) {
  const auto count = static_cast<std::size_t>(instance_.problem().shape_of(task).node_count);
  if (nodes.size() < count) return {};
  cores = std::max(cores, instance_.least_cores(task));
  Time longest = 0;
  for (const Index node : nodes) longest = std::max(longest, instance_.duration(task, node, cores));

  std::vector<Time> free_from(nodes.size(), -1);
  std::vector<Index> chosen;
  for (Time start = std::max(not_before, arrivals_.ready(task)); start != never;) {
    chosen.clear();
    for (std::size_t i = 0; i < nodes.size() && chosen.size() < count; ++i) {
      if (free_from[i] < start) {
        free_from[i] = bookings_.earliest(task, {nodes[i], none, start, start + longest, cores}, never);
      }
      if (free_from[i] == start) chosen.push_back(nodes[i]);
    }
    steps_ += 4 * std::ssize(nodes);
    if (chosen.size() < count) {
      std::vector<Time> times = free_from;
      std::ranges::nth_element(times, times.begin() + (count - 1));
      start = times[count - 1];
      continue;
    }
    const auto lead =
        std::ranges::min_element(chosen, {}, [&](Index node) { return arrivals_.ready_on(task, node); });
    if (const Time arrival = arrivals_.ready_on(task, *lead); arrival > start) {
      start = arrival;
      continue;
    }
    std::iter_swap(chosen.begin(), lead);
    Time duration = 0;
    for (const Index node : chosen) duration = std::max(duration, instance_.duration(task, node, cores));
    return {{chosen.front(), none, start, start + duration, cores}, {chosen.begin() + 1, chosen.end()}};
  }
  return {};
}

/// The slowest node sets the duration, so it tries the fastest nodes alone, then ever more of them.
Slot Builder::best_multi_node(Index task, std::size_t stride, const PlacementRule& rule, Time not_before) {
  const model::Problem::Shape& shape = instance_.problem().shape_of(task);
  const std::span<const Index> hosts = instance_.hosts(task);
  std::vector<Index> nodes;
  double most_cores = 0;
  for (std::size_t i = stride > 1 ? samples_++ % stride : 0; i < hosts.size(); i += stride) {
    nodes.push_back(hosts[i]);
    most_cores = std::max(most_cores, instance_.cores(hosts[i]));
  }
  const auto opening_cost = [&](Index node) {
    return rule.opening_costs.empty() || loads_[node] > 0 ? 0 : rule.opening_costs[node];
  };
  const auto tier = [&](Index node) { return std::pair(opening_cost(node), instance_.duration(task, node)); };
  std::ranges::stable_sort(nodes, {}, [&](Index node) {
    return std::tuple(tier(node), rule.dislike_weight * instance_.dislike(task, node),
                      rule.load_weight * loads_[node]);
  });
  steps_ += 20 * std::ssize(nodes);

  Slot best;
  double best_score = never;
  const auto try_first = [&](std::size_t size, double cores) {
    Slot slot = earliest_multi_node(task, std::span(nodes).first(size), not_before, cores);
    if (!slot.placed()) return;
    double score = slot.start + score_beyond_start(task, slot, rule);
    for (const Index node : slot.other_nodes) score += opening_cost(node);
    if (score >= best_score) return;
    best_score = score;
    best = std::move(slot);
  };
  std::size_t tried = 0;
  for (auto size = static_cast<std::size_t>(shape.node_count); size <= nodes.size(); ++size) {
    const bool ends_tier = size < nodes.size() && tier(nodes[size]) != tier(nodes[size - 1]);
    if (size < nodes.size() && (!ends_tier || (best.placed() && 2 * size < 3 * tried))) continue;
    tried = size;
    double cores = std::max(instance_.least_cores(task), rule.cores);
    do {
      try_first(size, cores);
      cores = rule.cores > 0 ? 0 : next_core_count(shape, cores, most_cores);
    } while (cores > 0);
  }
  return best;
}

}  // namespace blomers::planner
