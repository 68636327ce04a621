// The builder's way with tasks that hold several nodes at once.
#include <algorithm>
#include <tuple>

#include "planner/search/builder/builder.hpp"

namespace blomers::planner {

Slot Builder::earliest_together(Index task, std::span<const Index> nodes, Time not_before, double cores) {
  const auto count = static_cast<std::size_t>(instance_.problem().shape_of(task).node_count);
  if (nodes.size() < count) return {};
  cores = std::max(cores, instance_.least_cores(task));
  Time longest = 0;
  for (const Index node : nodes) longest = std::max(longest, instance_.duration(task, node, cores));

  std::vector<Time> free_from(nodes.size(), -1);
  std::vector<Index> team;
  for (Time start = std::max(not_before, arrivals_.ready(task)); start != never;) {
    team.clear();
    for (std::size_t i = 0; i < nodes.size() && team.size() < count; ++i) {
      if (free_from[i] < start) {
        free_from[i] = bookings_.earliest(task, {nodes[i], none, start, start + longest, cores}, never);
      }
      if (free_from[i] == start) team.push_back(nodes[i]);
    }
    steps_ += 4 * std::ssize(nodes);
    if (team.size() < count) {
      std::vector<Time> times = free_from;
      std::ranges::nth_element(times, times.begin() + (count - 1));
      start = times[count - 1];
      continue;
    }
    const auto lead =
        std::ranges::min_element(team, {}, [&](Index node) { return arrivals_.ready_on(task, node); });
    if (const Time arrival = arrivals_.ready_on(task, *lead); arrival > start) {
      start = arrival;
      continue;
    }
    std::iter_swap(team.begin(), lead);
    Time duration = 0;
    for (const Index node : team) duration = std::max(duration, instance_.duration(task, node, cores));
    return {{team.front(), none, start, start + duration, cores}, {team.begin() + 1, team.end()}};
  }
  return {};
}

/// The slowest node sets the pace, so it tries the fastest nodes alone, then ever more of them.
Slot Builder::best_together(Index task, std::size_t stride, const Greed& greed, Time not_before) {
  const model::Problem::Shape& shape = instance_.problem().shape_of(task);
  const std::span<const Index> hosts = instance_.hosts(task);
  std::vector<Index> nodes;
  double most_cores = 0;
  for (std::size_t i = stride > 1 ? samples_++ % stride : 0; i < hosts.size(); i += stride) {
    nodes.push_back(hosts[i]);
    most_cores = std::max(most_cores, instance_.cores(hosts[i]));
  }
  const auto toll = [&](Index node) {
    return greed.tolls.empty() || loads_[node] > 0 ? 0 : greed.tolls[node];
  };
  const auto tier = [&](Index node) { return std::pair(toll(node), instance_.duration(task, node)); };
  std::ranges::stable_sort(nodes, {}, [&](Index node) {
    return std::tuple(tier(node), greed.dislike_weight * instance_.dislike(task, node),
                      greed.load_weight * loads_[node]);
  });
  steps_ += 20 * std::ssize(nodes);

  Slot best;
  double best_score = never;
  const auto try_first = [&](std::size_t size, double cores) {
    Slot slot = earliest_together(task, std::span(nodes).first(size), not_before, cores);
    if (!slot.placed()) return;
    double score = slot.start + score_beyond_start(task, slot, greed);
    for (const Index node : slot.other_nodes) score += toll(node);
    if (score >= best_score) return;
    best_score = score;
    best = std::move(slot);
  };
  std::size_t tried = 0;
  for (auto size = static_cast<std::size_t>(shape.node_count); size <= nodes.size(); ++size) {
    const bool ends_tier = size < nodes.size() && tier(nodes[size]) != tier(nodes[size - 1]);
    if (size < nodes.size() && (!ends_tier || (best.placed() && 2 * size < 3 * tried))) continue;
    tried = size;
    double cores = std::max(instance_.least_cores(task), greed.cores);
    do {
      try_first(size, cores);
      cores = greed.cores > 0 ? 0 : next_core_count(shape, cores, most_cores);
    } while (cores > 0);
  }
  return best;
}

}  // namespace blomers::planner
