// Where and when each task of a problem runs.
#pragma once

#include <cstdint>
#include <vector>

#include "planner/model/problem.hpp"

namespace blomers::model {

struct Placement {
  Index node = none;    ///< its first node; none if the task is unplaced
  Index others = none;  ///< where its node_count - 1 further nodes start in `Plan::other_nodes`
  Time start = 0;
  Time end = 0;
  double cores = 0;  ///< on each node

  bool placed() const { return node != none; }
  friend bool operator==(const Placement&, const Placement&) = default;
};

/// A task is unplaced only if it finds room on no node, or waits for a task that is unplaced.
struct Plan {
  std::vector<Placement> placements;  ///< by task, running ones too
  std::vector<Index> other_nodes;
  Time makespan = 0;             ///< the last end, or 0
  Time lower_bound = 0;          ///< no plan that places the same tasks has a shorter makespan
  std::int64_t generations = 0;  ///< how far the search had gone

  /// All the nodes that a task holds; empty if it is unplaced.
  std::vector<Index> nodes_of(const Problem& problem, Index task) const;
};

}  // namespace blomers::model
