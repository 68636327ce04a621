#include "planner/baselines/heuristics.hpp"

#include <algorithm>

namespace blomers::planner::baselines {
namespace {

/// On the nodes with the lowest `rank`, or wherever there is room if they have none.
template <class Rank>
Slot on_lowest_nodes(ListScheduler& scheduler, Index task, const Rank& rank) {
  const Instance& instance = scheduler.instance();
  std::vector<Index> nodes;
  for (const Index node : instance.hosts(task)) {
    if (instance.large_enough(instance.problem().tasks[task].shape, node)) nodes.push_back(node);
  }
  scheduler.budget().spend(std::ssize(nodes));
  const int count = instance.problem().shape_of(task).node_count;
  if (std::ssize(nodes) < count) return {};
  std::ranges::partial_sort(nodes, nodes.begin() + count, {}, rank);
  nodes.resize(count);
  Builder& builder = scheduler.builder();
  const Slot slot = count == 1 ? builder.earliest(task, nodes[0]) : builder.earliest_multi_node(task, nodes);
  return slot.placed() ? slot : builder.best(task);
}

double as_submitted(Index task) {
  return task;
}

}  // namespace

model::Plan round_robin(ListScheduler& scheduler) {
  Index last = none;
  const auto turn = [&](Index node) { return std::pair(node <= last, node); };
  for (scheduler.begin(as_submitted); scheduler.should_continue();) {
    const Slot slot = on_lowest_nodes(scheduler, scheduler.first(), turn);
    scheduler.place(scheduler.first(), slot);
    if (!slot.placed()) continue;
    std::vector<Index> used = slot.other_nodes;
    used.push_back(slot.node);
    last = std::ranges::max(used, {}, turn);
  }
  return scheduler.finish();
}

model::Plan least_used(ListScheduler& scheduler) {
  const auto use = [&](Index node) { return std::pair(scheduler.builder().load(node), node); };
  for (scheduler.begin(as_submitted); scheduler.should_continue();) {
    scheduler.place(scheduler.first(), on_lowest_nodes(scheduler, scheduler.first(), use));
  }
  return scheduler.finish();
}

model::Plan heft(ListScheduler& scheduler) {
  const std::vector<Time> ranks = upward_ranks(scheduler.instance());
  for (scheduler.begin([&](Index task) { return -ranks[task]; }); scheduler.should_continue();) {
    scheduler.place(scheduler.first(), scheduler.builder().best(scheduler.first()));
  }
  return scheduler.finish();
}

}  // namespace blomers::planner::baselines
