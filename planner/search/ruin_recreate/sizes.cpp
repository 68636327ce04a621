#include "planner/search/ruin_recreate/sizes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace blomers::planner {
namespace {

constexpr double scarcity_power = 6;

/// So that a task that takes nothing is still worth placing.
constexpr double least_size = 1e-3;

/// For each resource, the time for which each task would take all that is on offer.
using ResourceShares = std::vector<std::vector<double>>;

void add_shares(const Instance& instance, const ResourceTable& resources, const std::vector<double>& supply,
                ResourceShares& shares) {
  for (std::size_t r = 0; r < resources.width(); ++r) {
    std::vector<double>& share = shares.emplace_back(instance.task_count());
    for (const Index task : instance.precedence().order()) {
      const model::Problem::Task& entry = instance.problem().tasks[task];
      const Time time = entry.durations == none ? entry.estimate : instance.shortest_duration(task);
      share[task] = resources.demand(entry.shape)[r] * time / std::max(supply[r], 1.0);
    }
  }
}

}  // namespace

std::vector<double> task_sizes(const Instance& instance) {
  const model::Problem& problem = instance.problem();
  std::vector<double> on_nodes(instance.node_resources().width());
  double mean_speed = 0;
  for (Index node = 0; node < instance.node_count(); ++node) {
    for (std::size_t r = 0; r < on_nodes.size(); ++r)
      on_nodes[r] += instance.peak(node)[r] * problem.nodes[node].speed;
    mean_speed += problem.nodes[node].speed / instance.node_count();
  }
  std::vector<double> in_pool = instance.pool_resources().peak(problem.pool_capacity);
  for (double& supply : in_pool) supply *= mean_speed;
  ResourceShares shares;
  add_shares(instance, instance.node_resources(), on_nodes, shares);
  add_shares(instance, instance.pool_resources(), in_pool, shares);

  std::vector<double> uses;
  for (const auto& share : shares) uses.push_back(std::accumulate(share.begin(), share.end(), 0.0));
  const double most = std::max(std::ranges::max(uses), 1e-30);
  std::vector<double> sizes(problem.tasks.size(), least_size);
  for (std::size_t r = 0; r < shares.size(); ++r) {
    const double price = std::pow(uses[r] / most, scarcity_power) * instance.task_count() / most;
    for (std::size_t task = 0; task < sizes.size(); ++task) sizes[task] += price * shares[r][task];
  }
  return sizes;
}

}  // namespace blomers::planner
