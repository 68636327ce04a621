#include "planner/baselines/lists.hpp"

#include <algorithm>

namespace blomers::planner::baselines {
namespace {

/// On the nodes with the lowest `rank`, or wherever there is room if they have none.
template <class Rank>
Slot on_lowest_nodes(Draft& draft, Index task, const Rank& rank) {
  const Instance& instance = draft.instance();
  std::vector<Index> nodes;
  for (const Index node : instance.hosts(task)) {
    if (instance.large_enough(instance.problem().tasks[task].shape, node)) nodes.push_back(node);
  }
  draft.effort().spend(std::ssize(nodes));
  const int count = instance.problem().shape_of(task).node_count;
  if (std::ssize(nodes) < count) return {};
  std::ranges::partial_sort(nodes, nodes.begin() + count, {}, rank);
  nodes.resize(count);
  Builder& builder = draft.builder();
  const Slot slot = count == 1 ? builder.earliest(task, nodes[0]) : builder.earliest_together(task, nodes);
  return slot.placed() ? slot : builder.best(task);
}

double as_submitted(Index task) {
  return task;
}

}  // namespace

model::Plan round_robin(Draft& draft) {
  Index last = none;
  const auto turn = [&](Index node) { return std::pair(node <= last, node); };
  for (draft.begin(as_submitted); draft.goes_on();) {
    const Slot slot = on_lowest_nodes(draft, draft.first(), turn);
    draft.place(draft.first(), slot);
    if (!slot.placed()) continue;
    std::vector<Index> used = slot.other_nodes;
    used.push_back(slot.node);
    last = std::ranges::max(used, {}, turn);
  }
  return draft.finish();
}

model::Plan least_used(Draft& draft) {
  const auto use = [&](Index node) { return std::pair(draft.builder().load(node), node); };
  for (draft.begin(as_submitted); draft.goes_on();) {
    draft.place(draft.first(), on_lowest_nodes(draft, draft.first(), use));
  }
  return draft.finish();
}

model::Plan heft(Draft& draft) {
  const std::vector<Time> ranks = upward_ranks(draft.instance());
  for (draft.begin([&](Index task) { return -ranks[task]; }); draft.goes_on();) {
    draft.place(draft.first(), draft.builder().best(draft.first()));
  }
  return draft.finish();
}

}  // namespace blomers::planner::baselines
