#include "planner/model/problem.hpp"

#include <algorithm>

namespace blomers::model {

Time Problem::duration(Index task, Index node) const {
  if (tasks[task].durations == none) return tasks[task].estimate / nodes[node].speed;
  const std::vector<Index>& set = node_set_of(task).nodes;
  return durations[tasks[task].durations + (std::ranges::lower_bound(set, node) - set.begin())];
}

Time Problem::duration(Index task, Index node, double cores) const {
  return duration(task, node) * core_scaling(shape_of(task), cores);
}

Time Problem::transfer_time(double bytes, Index from, Index to) const {
  if (from == to || bytes <= 0) return 0;
  const Link link = links.empty() ? Link{} : links[nodes[from].site * site_count + nodes[to].site];
  return link.latency + bytes / std::min({nodes[from].bandwidth, nodes[to].bandwidth, link.bandwidth});
}

double core_scaling(const Problem::Shape& shape, double cores) {
  if (shape.demand.empty() || cores <= shape.demand[0]) return 1;
  return shape.serial + (1 - shape.serial) * shape.demand[0] / cores;
}

}  // namespace blomers::model
