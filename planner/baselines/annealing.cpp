#include "planner/baselines/heuristics.hpp"

#include <algorithm>
#include <cmath>

#include "core/random.hpp"

namespace blomers::planner::baselines {
namespace {

/// What the annealing may change of a task.
struct Decision {
  double key = 0;
  Index node = none;  ///< None for the place where it ends soonest.
};

std::ptrdiff_t count_placed(const model::Plan& plan) {
  return std::ranges::count_if(plan.placements, &model::Placement::placed);
}

/// False if the stop rule fired first.
bool decode(ListScheduler& scheduler, const std::vector<Decision>& decisions) {
  for (scheduler.begin([&](Index task) { return decisions[task].key; }); scheduler.should_continue();) {
    const Index task = scheduler.first();
    const Slot slot =
        decisions[task].node == none ? Slot{} : scheduler.builder().earliest(task, decisions[task].node);
    scheduler.place(task, slot.placed() ? slot : scheduler.builder().best(task));
  }
  return scheduler.queue().empty();
}

bool is_rigid(const Instance& instance, Index task) {
  const model::Problem::Shape& shape = instance.problem().shape_of(task);
  return shape.node_count == 1 && shape.max_cores <= instance.least_cores(task);
}

/// Gives the task another node, or another task's place in the order.
Decision neighbour(const Instance& instance, const std::vector<Decision>& decisions, Index task,
                   Random& random) {
  Decision decision = decisions[task];
  const std::span<const Index> hosts = instance.hosts(task);
  if (hosts.size() > 1 && is_rigid(instance, task) && random.chance(0.5)) {
    const Index node = hosts[random.below(hosts.size())];
    if (instance.admits(task, node)) decision.node = node;
  } else {
    decision.key =
        decisions[random.below(decisions.size())].key + (random.unit() - 0.5) * instance.mean_duration(task);
  }
  return decision;
}

/// From 0 to 1. Without any limit from the caller, a run is some thousand moves for each task.
double cooling(const ListScheduler& scheduler, const model::Request& request, std::int64_t move) {
  constexpr double moves_per_task = 2000;
  constexpr double most_placements = 2e8;
  const auto moves = static_cast<double>(move);
  if (request.generations > 0) return moves / static_cast<double>(request.generations);
  const double tasks = scheduler.instance().task_count();
  return std::max(
      {request.stop ? request.stop() : 0, moves / (moves_per_task * tasks), moves * tasks / most_placements});
}

}  // namespace

model::Plan anneal(ListScheduler& scheduler, const model::Request& request) {
  const Instance& instance = scheduler.instance();
  model::Plan best = heft(scheduler);
  const std::ptrdiff_t placed = count_placed(best);
  if (placed == 0) return best;
  const std::vector<Time> ranks = upward_ranks(instance);
  std::vector<Decision> decisions;
  Time mean_duration = 0;
  for (Index task = 0; task < instance.task_count(); ++task) {
    const model::Placement& placement = best.placements[task];
    decisions.push_back({-ranks[task], is_rigid(instance, task) ? placement.node : none});
    mean_duration += (placement.end - placement.start) / static_cast<double>(placed);
  }

  Random random(request.seed);
  Time current = best.makespan;
  for (std::int64_t move = 0; cooling(scheduler, request, move) < 1; ++move) {
    const double temperature = 0.1 * mean_duration * std::pow(0.01, cooling(scheduler, request, move));
    const Index task = random.below(instance.task_count());
    const Decision before = std::exchange(decisions[task], neighbour(instance, decisions, task, random));
    if (!decode(scheduler, decisions)) break;
    const model::Plan& plan = scheduler.builder().plan();
    if (count_placed(plan) < placed || plan.makespan > current - temperature * std::log(1 - random.unit())) {
      decisions[task] = before;
      continue;
    }
    current = plan.makespan;
    if (current >= best.makespan) continue;
    best = plan;
    best.generations = move + 1;
    if (request.progress) request.progress(best);
  }
  return best;
}

}  // namespace blomers::planner::baselines
