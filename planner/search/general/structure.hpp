// What limits a plan most, and so which local search is likely to shorten it.
#pragma once

#include "planner/genetic/parts.hpp"
#include "planner/model/plan.hpp"
#include "planner/search/builder/instance.hpp"

namespace blomers::planner {

enum class Method { hill_climbing, ruin_and_recreate, critical_path, forward_backward };

/// The searches that reorder visit every task at each move, and are too slow for more tasks than this.
/// Only in a shop does tabu search pay for longer.
inline constexpr Index most_tasks_to_reorder = 3000;
inline constexpr Index most_tasks_in_shop = 20'000;

struct Structure {
  Method main_method = Method::ruin_and_recreate;
  /// Whether the pool's resources are so much scarcer than the nodes' that a task nearly always finds a node.
  bool has_spare_nodes = false;
};

/// Judges by where most of the run time of `plan` goes, so that a small job beside it changes nothing.
Structure structure_of(const Instance& instance, const model::Plan& plan, const Parts& parts = {});

}  // namespace blomers::planner
