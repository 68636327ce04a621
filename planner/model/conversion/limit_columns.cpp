#include "planner/model/conversion/limit_columns.hpp"

#include <algorithm>
#include <array>
#include <queue>
#include <tuple>
#include <unordered_map>

#include "planner/model/gpus.hpp"

namespace blomers::model {
namespace {

using LimitUse = LimitColumns::Use;

constexpr std::size_t most_limit_columns = 32;
/// Of the columns times the square of their tasks.
constexpr double booking_budget = 4e8;

/// Part of a limit, which is free once its holder has ended.
struct Lot {
  Time free_at = 0;  ///< roughly: it only guides the choice
  Index holder = none;
  double amount = 0;

  friend auto operator<=>(const Lot&, const Lot&) = default;
};

using Lots = std::priority_queue<Lot, std::vector<Lot>, std::greater<>>;
using RunningEnds = std::unordered_map<Index, Time>;  ///< by task

/// If the running tasks hold more than the limit, those that end first get no lot to hand on.
Lots first_lots(double most, std::span<const LimitUse> uses, const RunningEnds& ends) {
  std::vector<Lot> held;
  for (const auto& [task, amount] : uses) {
    if (ends.contains(task)) held.push_back({ends.at(task), task, amount});
  }
  std::ranges::sort(held, std::greater{});
  Lots lots;
  for (Lot& lot : held) {
    lot.amount = std::min(lot.amount, most);
    most -= lot.amount;
    if (lot.amount > 0) lots.push(lot);
  }
  if (most > 0) lots.push({0, none, most});
  return lots;
}

/// Each task's place in a topological order (Kahn's algorithm) that puts early and urgent jobs first, and
/// among those the tasks that could start soonest.
std::vector<Index> flow_order(const Problem& problem) {
  std::vector<std::vector<Index>> gates_fed(problem.tasks.size());
  std::vector<std::vector<Index>> tasks_behind(problem.gates.size());
  std::vector<std::size_t> gate_waits;
  gate_waits.reserve(problem.gates.size());
  for (const Problem::Gate& gate : problem.gates) {
    for (const Index task : gate.tasks) gates_fed[task].push_back(static_cast<Index>(gate_waits.size()));
    gate_waits.push_back(gate.tasks.size());
  }
  std::vector<Time> gate_opens(problem.gates.size());
  using Key = std::tuple<Time, int, Time, Index>;
  std::priority_queue<Key, std::vector<Key>, std::greater<>> ready;
  const auto make_ready = [&](Index task) {
    const Problem::Job& job = problem.jobs[problem.tasks[task].job];
    Time start = job.release;
    for (const Index gate : problem.tasks[task].after) start = std::max(start, gate_opens[gate]);
    ready.emplace(job.release, -job.priority, start, task);
  };
  std::vector<int> task_waits(problem.tasks.size());
  for (Index task = 0; task < std::ssize(problem.tasks); ++task) {
    for (const Index gate : problem.tasks[task].after) {
      tasks_behind[gate].push_back(task);
      task_waits[task] += gate_waits[gate] > 0 ? 1 : 0;
    }
    if (task_waits[task] == 0) make_ready(task);
  }
  std::vector<Index> places(problem.tasks.size());
  for (Index place = 0; !ready.empty(); ++place) {
    const auto [release, rank, start, task] = ready.top();
    ready.pop();
    places[task] = place;
    for (const Index gate : gates_fed[task]) {
      gate_opens[gate] = std::max(gate_opens[gate], start + problem.tasks[task].estimate);
      if (--gate_waits[gate] > 0) continue;
      for (const Index next : tasks_behind[gate]) {
        if (--task_waits[next] == 0) make_ready(next);
      }
    }
  }
  return places;
}

/// `order` must be topological, earlier flows included, so that no cycle can arise.
void add_resource_flow(Problem& problem, double most, std::vector<LimitUse> uses, const RunningEnds& ends,
                       std::span<const Index> order) {
  constexpr double negligible = 1e-9;
  Lots lots = first_lots(most, uses, ends);
  std::erase_if(uses, [&](const LimitUse& use) { return ends.contains(use.task); });
  std::ranges::sort(uses, {}, [&](const LimitUse& use) { return order[use.task]; });
  for (const auto& [task, amount] : uses) {
    Problem::Gate gate;
    Time start = problem.jobs[problem.tasks[task].job].release;
    for (double missing = amount; missing > negligible && !lots.empty();) {
      Lot lot = lots.top();
      lots.pop();
      start = std::max(start, lot.free_at);
      if (lot.holder != none) gate.tasks.push_back(lot.holder);
      const double taken = std::min(missing, lot.amount);
      missing -= taken;
      lot.amount -= taken;
      if (lot.amount > negligible) lots.push(lot);
    }
    lots.push({start + problem.tasks[task].estimate, task, amount});
    if (gate.tasks.empty()) continue;
    problem.tasks[task].after.push_back(static_cast<Index>(problem.gates.size()));
    problem.gates.push_back(std::move(gate));
  }
}

/// Gives the limit the next column, and its tasks the shapes that ask for it.
void add_column(Problem& problem, double most, std::span<const LimitUse> uses) {
  if (problem.pool_capacity.empty()) problem.pool_capacity.emplace_back();
  Amounts& offer = problem.pool_capacity.front().amounts;
  offer.push_back(most);
  std::map<std::pair<Index, double>, Index> shapes;
  for (const auto& [task, amount] : uses) {
    Index& shape = problem.tasks[task].shape;
    const auto [widened, added] = shapes.try_emplace({shape, amount}, problem.shapes.size());
    if (added) {
      Problem::Shape copy = problem.shapes[shape];
      copy.pool_demand.resize(offer.size());
      copy.pool_demand.back() = amount;
      problem.shapes.push_back(std::move(copy));
    }
    shape = widened->second;
  }
}

void drop_unused_shapes(Problem& problem) {
  std::vector<Index> places(problem.shapes.size(), none);
  std::vector<Problem::Shape> used;
  for (Problem::Task& task : problem.tasks) {
    if (places[task.shape] == none) {
      places[task.shape] = static_cast<Index>(used.size());
      used.push_back(std::move(problem.shapes[task.shape]));
    }
    task.shape = places[task.shape];
  }
  problem.shapes = std::move(used);
}

}  // namespace

LimitColumns::LimitColumns(const Pool& pool) : limits_(pool) {
  const auto gpus_in = [](const Resources& resources) {
    const auto found = resources.find(gpu_resource);
    return found != resources.end() ? found->second : 0;
  };
  double cores = 0;
  double memory = 0;
  double gpus = gpus_in(pool.resources);
  for (const Node& node : pool.nodes) {
    largest_node_ = std::max(largest_node_, node.total.cores);
    cores += node.total.cores;
    memory += static_cast<double>(node.total.memory.count);
    gpus += std::max(gpus_in(node.resources), static_cast<int>(node.gpus.size()));
  }
  in_pool_ = {{Limit::Measure::cores, cores}, {Limit::Measure::memory, memory}, {Limit::Measure::gpus, gpus}};
}

void LimitColumns::add(const Problem& problem, const Job& job, const Task& task,
                       std::span<const Index> copies) {
  // The pool's part of a shape is fixed, so a task whose cores are still to be chosen counts as its widest.
  const int widest = std::max(task.cores, std::min(limits_.most_cores(job.user, task), largest_node_));
  const std::vector<Claim> claims = limits_.claims(job, task, widest, task.memory);
  if (claims.empty() || copies.empty()) return;
  auto running = std::ranges::lower_bound(problem.running, copies.front(), {}, &Problem::Running::task);
  std::vector<std::vector<Use>*> lists;
  lists.reserve(claims.size());
  for (const Claim& claim : claims) lists.push_back(&uses_[claim.limit]);
  for (const Index copy : copies) {
    const bool started = running != problem.running.end() && running->task == copy;
    const Problem::Running* const run = started ? &*running++ : nullptr;
    if (run != nullptr && run->end <= 0) continue;
    for (std::size_t at = 0; at < claims.size(); ++at) {
      const bool has_its_cores = run != nullptr && claims[at].limit.measure == Limit::Measure::cores;
      lists[at]->push_back({copy, has_its_cores ? run->cores * task.nodes : claims[at].amount});
    }
  }
}

bool LimitColumns::can_bind(const Problem& problem, const Limit& limit, std::span<const Use> uses) const {
  double sum = 0;
  double most_by_a_core = 0;
  for (const auto& [task, amount] : uses) {
    const Problem::Shape& shape = problem.shape_of(task);
    sum += amount;
    most_by_a_core = std::max(most_by_a_core, amount / (shape.demand.front() * shape.node_count));
  }
  const auto in_pool = in_pool_.find(limit.measure);
  return sum > limit.most && most_by_a_core * in_pool_.at(Limit::Measure::cores) > limit.most &&
         (in_pool == in_pool_.end() || in_pool->second > limit.most);
}

void LimitColumns::apply(Problem& problem) const {
  if (uses_.empty()) return;
  RunningEnds ends;
  for (const Problem::Running& running : problem.running) ends[running.task] = running.end;
  std::array<std::vector<const Limit*>, 2> flows;  // limits on running tasks, then quotas
  std::size_t columns = 0;
  std::vector<bool> in_columns(problem.tasks.size());
  double tasks_in_columns = 0;
  for (const auto& [limit, uses] : uses_) {
    if (!can_bind(problem, limit, uses)) continue;
    const auto is_new = [&](const Use& use) { return !in_columns[use.task]; };
    const double tasks = tasks_in_columns + static_cast<double>(std::ranges::count_if(uses, is_new));
    const double cost = static_cast<double>(columns + 1) * tasks * tasks;
    if (columns == most_limit_columns || (cost > booking_budget && tasks > tasks_in_columns && columns > 0)) {
      flows[limit.is_quota() ? 1 : 0].push_back(&limit);
      continue;
    }
    add_column(problem, limit.most, uses);
    ++columns;
    tasks_in_columns = tasks;
    for (const Use& use : uses) in_columns[use.task] = true;
  }
  // A quota's order sees the limits' flows, so it takes its user's limited jobs side by side.
  for (const std::vector<const Limit*>& limits : flows) {
    if (limits.empty()) continue;
    const std::vector<Index> order = flow_order(problem);
    for (const Limit* const limit : limits)
      add_resource_flow(problem, limit->most, uses_.at(*limit), ends, order);
  }
  if (columns > 0) drop_unused_shapes(problem);
}

}  // namespace blomers::model
