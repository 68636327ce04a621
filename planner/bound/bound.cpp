#include "planner/bound/bound.hpp"

#include <algorithm>
#include <cmath>

#include "planner/bound/bottleneck.hpp"
#include "planner/search/machines/prices.hpp"

namespace blomers::planner {
namespace {

/// The largest of several independent lower bounds.
class Bounds {
 public:
  using Index = model::Index;
  using Problem = model::Problem;

  Bounds(const Problem& problem, const model::Plan& plan)
      : problem_(problem), peaks_(problem), windows_(find_windows(problem, plan, peaks_)) {}

  model::Time best() {
    for (const Problem::Running& running : problem_.running) bound_ = std::max(bound_, running.end);
    for (const TaskWindow& window : windows_)
      bound_ = std::max(bound_, window.head + window.shortest + window.tail);
    const std::vector<std::vector<Index>> enclosing = enclosing_sets();
    for (std::size_t resource = 0; resource < peaks_.resource_count(); ++resource) {
      by_node_sets(resource, enclosing);
      by_relaxation(resource);
    }
    by_pool_resources();
    return bound_;
  }

 private:
  /// Steps that one bound may take, unless the problem's own table of times is larger.
  static constexpr std::size_t step_limit = 500'000;

  /// Resource-seconds for each second of a task's time with the least cores. More cores never save
  /// core-seconds, but they shorten the hold on everything else.
  static double use_of(const Problem::Shape& shape, std::size_t resource) {
    return amount_of(shape.demand, resource) * shape.node_count * (resource == 0 ? 1 : best_scaling(shape));
  }

  /// For each node set, some that hold all its nodes: itself at least.
  std::vector<std::vector<Index>> enclosing_sets() const {
    const auto& sets = problem_.node_sets;
    const bool affordable =
        sets.size() * (sets.size() * problem_.nodes.size() + windows_.size()) <= step_limit;
    std::vector<std::vector<Index>> enclosing(sets.size());
    for (Index inner = 0; inner < std::ssize(sets); ++inner) {
      enclosing[inner].push_back(inner);
      for (Index outer = 0; affordable && outer < std::ssize(sets); ++outer) {
        if (outer != inner && std::ranges::includes(sets[outer].nodes, sets[inner].nodes))
          enclosing[inner].push_back(outer);
      }
    }
    return enclosing;
  }

  /// Work over capacity, for the whole pool and for each set of nodes that tasks are confined to.
  void by_node_sets(std::size_t resource, const std::vector<std::vector<Index>>& enclosing) {
    Bottleneck whole(resource);
    for (const Problem::Node& node : problem_.nodes) whole.add_supply(node.capacity, node.speed);
    std::vector<Bottleneck> parts(problem_.node_sets.size(), Bottleneck(resource));
    for (const TaskWindow& window : windows_) {
      const Problem::Shape& shape = problem_.shape_of(window.task);
      const double work = window.estimate * use_of(shape, resource);
      whole.add_work(window, work);
      for (const Index set : enclosing[shape.node_set]) parts[set].add_work(window, work);
    }
    bound_ = whole.raise(bound_);
    for (std::size_t set = 0; set < parts.size(); ++set) {
      const std::vector<Index>& nodes = problem_.node_sets[set].nodes;
      if (nodes.size() == problem_.nodes.size()) continue;
      Bottleneck part = std::move(parts[set]);
      for (const Index node : nodes)
        part.add_supply(problem_.nodes[node].capacity, problem_.nodes[node].speed);
      bound_ = part.raise(bound_);
    }
  }

  /// Tasks of one shape differ only by a factor, so they share a row of the relaxation.
  struct Row {
    Index task = 0;  ///< Any of them.
    double estimate = 0;
  };

  std::vector<Row> rows_for(std::size_t resource, std::vector<Index>& row_of_task) const {
    std::vector<Row> rows;
    std::vector<Index> row_of_shape(problem_.shapes.size(), model::none);
    for (const TaskWindow& window : windows_) {
      const Problem::Task& task = problem_.tasks[window.task];
      if (window.estimate * use_of(problem_.shapes[task.shape], resource) <= 0) continue;
      Index& row = task.durations == model::none ? row_of_shape[task.shape] : row_of_task[window.task];
      if (row == model::none) {
        row = static_cast<Index>(rows.size());
        rows.push_back({window.task});
      }
      rows[row].estimate += window.estimate;
      row_of_task[window.task] = row;
    }
    return rows;
  }

  /// The time for which each row would fill each node. Empty if there are too many, or if a node
  /// has no limit on the resource.
  std::optional<Choices> fill_times(const std::vector<Row>& rows, std::size_t resource) const {
    std::size_t size = 0;
    for (const Row& row : rows) size += problem_.node_set_of(row.task).nodes.size();
    if (size == 0 || size > std::max(step_limit / 10, problem_.durations.size())) return std::nullopt;
    Choices choices{.machine_count = static_cast<Index>(problem_.nodes.size())};
    for (const Row& row : rows) {
      const Problem::Shape& shape = problem_.shape_of(row.task);
      const Index table = problem_.tasks[row.task].durations;
      const std::vector<Index>& nodes = problem_.node_set_of(row.task).nodes;
      for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (!peaks_.admit(shape, nodes[i])) continue;
        const double peak = peaks_.at(nodes[i], resource);
        if (peak <= 0 || std::isinf(peak)) return std::nullopt;
        const double time = table == model::none ? row.estimate / problem_.nodes[nodes[i]].speed
                                                 : problem_.durations[table + i];
        choices.all.push_back({nodes[i], time * use_of(shape, resource) / peak});
      }
      choices.close_task();
      if (choices.count(choices.task_count() - 1) == 0) return std::nullopt;
    }
    return choices;
  }

  /// The Lagrangian bound: each node is weighted by its price, which accounts for sizes and unrelated speeds.
  void by_relaxation(std::size_t resource) {
    std::vector<Index> row_of_task(problem_.tasks.size(), model::none);
    const std::vector<Row> rows = rows_for(resource, row_of_task);
    const std::optional<Choices> choices = fill_times(rows, resource);
    if (!choices) return;
    const auto limit = static_cast<std::int64_t>(problem_.durations.empty() ? step_limit : 20 * step_limit);
    WorkBudget budget([&](std::int64_t spent) { return spent > limit; });
    const std::vector<double> prices = find_prices(*choices, budget).of_machine;

    Bottleneck pool(resource);
    for (Index node = 0; node < choices->machine_count; ++node) {
      const double peak = peaks_.at(node, resource);
      if (peak > 0 && !std::isinf(peak)) pool.add_supply(problem_.nodes[node].capacity, prices[node] / peak);
    }
    std::vector<double> rates;
    for (Index row = 0; row < std::ssize(rows); ++row)
      rates.push_back(cheapest(choices->of(row), prices) / rows[row].estimate);
    for (const TaskWindow& window : windows_) {
      if (row_of_task[window.task] != model::none)
        pool.add_work(window, window.estimate * rates[row_of_task[window.task]]);
    }
    bound_ = pool.raise(bound_);
  }

  void by_pool_resources() {
    std::size_t resources = 0;
    for (const Problem::Shape& shape : problem_.shapes)
      resources = std::max(resources, shape.pool_demand.size());
    for (std::size_t resource = 0; resource < resources; ++resource) {
      Bottleneck pool(resource);
      pool.add_supply(problem_.pool_capacity, 1);
      for (const TaskWindow& window : windows_) {
        pool.add_work(window,
                      window.shortest * amount_of(problem_.shape_of(window.task).pool_demand, resource));
      }
      bound_ = pool.raise(bound_);
    }
  }

  const Problem& problem_;
  Peaks peaks_;
  std::vector<TaskWindow> windows_;
  model::Time bound_ = 0;
};

}  // namespace

model::Time lower_bound(const model::Problem& problem, const model::Plan& plan) {
  return reported_bound(Bounds(problem, plan).best(), plan.makespan);
}

}  // namespace blomers::planner
