#include "planner/model/plan.hpp"

namespace blomers::model {

std::vector<Index> Plan::nodes_of(const Problem& problem, Index task) const {
  const Placement& placement = placements[task];
  if (!placement.placed()) return {};
  std::vector<Index> nodes{placement.node};
  if (placement.others != none) {
    const auto first = other_nodes.begin() + placement.others;
    nodes.insert(nodes.end(), first, first + problem.shape_of(task).node_count - 1);
  }
  return nodes;
}

}  // namespace blomers::model
