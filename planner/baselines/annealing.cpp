#include "planner/baselines/annealing.hpp"

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "planner/baselines/lists.hpp"

namespace blomers::planner::baselines {
namespace {

/// What the annealing may change of a task.
struct Wish {
  double key = 0;
  Index node = none;  ///< None for the place where it ends soonest.
};

std::ptrdiff_t count_placed(const model::Plan& plan) {
  return std::ranges::count_if(plan.placements, &model::Placement::placed);
}

/// False if the stop rule fired first.
bool realise(Draft& draft, const std::vector<Wish>& wishes) {
  for (draft.begin([&](Index task) { return wishes[task].key; }); draft.goes_on();) {
    const Index task = draft.first();
    const Slot slot = wishes[task].node == none ? Slot{} : draft.builder().earliest(task, wishes[task].node);
    draft.place(task, slot.placed() ? slot : draft.builder().best(task));
  }
  return draft.line().empty();
}

bool is_rigid(const Instance& instance, Index task) {
  const model::Problem::Shape& shape = instance.problem().shape_of(task);
  return shape.node_count == 1 && shape.max_cores <= instance.least_cores(task);
}

/// Gives the task another node, or another task's place in the order.
Wish neighbour(const Instance& instance, const std::vector<Wish>& wishes, Index task, Random& random) {
  Wish wish = wishes[task];
  const std::span<const Index> hosts = instance.hosts(task);
  if (hosts.size() > 1 && is_rigid(instance, task) && random.chance(0.5)) {
    const Index node = hosts[random.below(hosts.size())];
    if (instance.admits(task, node)) wish.node = node;
  } else {
    wish.key = wishes[random.below(wishes.size())].key + (random.unit() - 0.5) * instance.mean_duration(task);
  }
  return wish;
}

/// From 0 to 1. Without any limit from the caller, a run is some thousand moves for each task.
double cooling(const Draft& draft, const model::Request& request, std::int64_t move) {
  constexpr double moves_per_task = 2000;
  constexpr double most_placements = 2e8;
  const auto moves = static_cast<double>(move);
  if (request.generations > 0) return moves / static_cast<double>(request.generations);
  const double tasks = draft.instance().task_count();
  return std::max(
      {request.stop ? request.stop() : 0, moves / (moves_per_task * tasks), moves * tasks / most_placements});
}

}  // namespace

model::Plan anneal(Draft& draft, const model::Request& request) {
  const Instance& instance = draft.instance();
  model::Plan best = heft(draft);
  const std::ptrdiff_t placed = count_placed(best);
  if (placed == 0) return best;
  const std::vector<Time> ranks = upward_ranks(instance);
  std::vector<Wish> wishes;
  Time mean_duration = 0;
  for (Index task = 0; task < instance.task_count(); ++task) {
    const model::Placement& placement = best.placements[task];
    wishes.push_back({-ranks[task], is_rigid(instance, task) ? placement.node : none});
    mean_duration += (placement.end - placement.start) / static_cast<double>(placed);
  }

  Random random(request.seed);
  Time current = best.makespan;
  for (std::int64_t move = 0; cooling(draft, request, move) < 1; ++move) {
    const double temperature = 0.1 * mean_duration * std::pow(0.01, cooling(draft, request, move));
    const Index task = random.below(instance.task_count());
    const Wish before = std::exchange(wishes[task], neighbour(instance, wishes, task, random));
    if (!realise(draft, wishes)) break;
    const model::Plan& plan = draft.builder().plan();
    if (count_placed(plan) < placed || plan.makespan > current - temperature * std::log(1 - random.unit())) {
      wishes[task] = before;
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
