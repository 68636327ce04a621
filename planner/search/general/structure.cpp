#include "planner/search/general/structure.hpp"

#include <algorithm>
#include <vector>

#include "planner/search/reorder/critical_path_search.hpp"

namespace blomers::planner {
namespace {

/// Up to this many tasks, any search soon finds the best plan.
constexpr Index few_tasks = 30;

/// A resource that is used less than this, until the plan ends, is not what limits it.
constexpr double least_scarce_use = 0.3;

/// The searches that reorder ignore transfers, so these must take less than this part of the run time.
constexpr double most_transfer_time = 0.05;

/// Which part of the tasks' run time has each property.
struct Shares {
  double exclusive = 0;    ///< on a node where no second such task fits
  double confined = 0;     ///< with no choice of nodes
  double in_pool = 0;      ///< holding some of the pool's resources
  double sole_holder = 0;  ///< holding just one of them, and more than half of it
  double linked = 0;       ///< with a predecessor or a successor
  double transfers = 0;
};

bool is_exclusive(const Instance& instance, Index task, Index node) {
  const Units demand = instance.node_resources().demand(instance.problem().tasks[task].shape);
  return !std::ranges::equal(demand, instance.peak(node),
                             [](double amount, double peak) { return 2 * amount <= peak; });
}

Shares shares_of(const Instance& instance, const model::Plan& plan) {
  Shares shares;
  const ResourceTable& pool = instance.pool_resources();
  const std::vector<double> pool_peak = pool.peak(instance.problem().pool_capacity);
  Time total = time_grain;
  for (const Index task : instance.precedence().order()) {
    const model::Placement& placement = plan.placements[task];
    if (!placement.placed()) continue;
    const model::Problem::Task& entry = instance.problem().tasks[task];
    const Time time = placement.end - placement.start;
    total += time;
    if (is_exclusive(instance, task, placement.node)) shares.exclusive += time;
    if (instance.hosts(task).size() == 1) shares.confined += time;
    if (pool.asks(entry.shape)) shares.in_pool += time;
    if (const Index r = pool.sole_column(entry.shape);
        r != none && 2 * pool.demand(entry.shape)[r] > pool_peak[r])
      shares.sole_holder += time;
    if (!entry.after.empty() || !instance.precedence().feeds(task).empty()) shares.linked += time;
    for (const auto& feed : instance.precedence().feeds(task))
      shares.transfers += instance.mean_transfer(feed.bytes);
  }
  for (double* share : {&shares.exclusive, &shares.confined, &shares.in_pool, &shares.sole_holder,
                        &shares.linked, &shares.transfers})
    *share /= total;
  return shares;
}

std::size_t count_hosts(const Instance& instance) {
  std::size_t count = 0;
  for (const Index task : instance.precedence().order()) count += instance.hosts(task).size();
  return count;
}

/// The part of the most used resource that the plan's tasks hold until it ends.
double highest_use(const Instance& instance, const model::Plan& plan, const ResourceTable& resources,
                   Units supply) {
  std::vector<double> use(resources.width());
  for (const Index task : instance.precedence().order()) {
    const Units demand = resources.demand(instance.problem().tasks[task].shape);
    const Time time = plan.placements[task].end - plan.placements[task].start;
    for (std::size_t r = 0; r < use.size(); ++r) use[r] += demand[r] * time / std::max(supply[r], 1.0);
  }
  return use.empty() ? 0 : std::ranges::max(use) / std::max(plan.makespan, time_grain);
}

}  // namespace

Structure structure_of(const Instance& instance, const model::Plan& plan, const Parts& parts) {
  const model::Problem& problem = instance.problem();
  if (instance.task_count() > most_tasks_in_shop || has_too_many_arcs(instance)) return {};
  std::vector<double> on_nodes(instance.node_resources().width());
  for (Index node = 0; node < instance.node_count(); ++node) {
    for (std::size_t r = 0; r < on_nodes.size(); ++r) on_nodes[r] += instance.peak(node)[r];
  }
  const ResourceTable& pool = instance.pool_resources();
  const double node_use = highest_use(instance, plan, instance.node_resources(), on_nodes);
  const double pool_use = highest_use(instance, plan, pool, pool.peak(problem.pool_capacity));
  const Shares shares = shares_of(instance, plan);

  const bool is_shop_of_resources = shares.sole_holder > 0.9 && node_use < pool_use;
  Structure structure{.has_spare_nodes = is_shop_of_resources || 2 * node_use < pool_use};
  const bool seeks_end =
      problem.policy == model::Policy::earliest_end || problem.policy == model::Policy::fewest_late;
  if (!seeks_end || instance.task_count() <= few_tasks || shares.transfers > most_transfer_time)
    return structure;
  const bool is_project = shares.in_pool > 0.5 && pool_use > std::max(node_use, least_scarce_use);
  const bool is_shop = is_shop_of_resources || (!is_project && shares.exclusive > 0.7);
  if (is_shop && shares.linked > 0.5) {
    if (parts.critical_path && (is_shop_of_resources || count_hosts(instance) <= most_lane_choices))
      structure.main_method = Method::critical_path;
  } else if (is_project || (shares.linked > 0.5 && shares.confined > 0.7)) {
    if (parts.forward_backward && instance.task_count() <= most_tasks_to_reorder)
      structure.main_method = Method::forward_backward;
  }
  return structure;
}

}  // namespace blomers::planner
