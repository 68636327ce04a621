// Groups a plan's tasks for a Gantt chart: by colour, and by node.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "planner/model/conversion/plan_record.hpp"

namespace blomers::formats {

/// The jobs of a plan, in its order; or, if it has just one, that job's tasks with their copies as one.
struct Series {
  explicit Series(const model::PlanRecord& plan);

  bool by_task = false;
  std::vector<std::string> names;
  std::vector<std::size_t> of_placement;
  std::vector<std::size_t> of_block;
};

/// The positions in `plan.placements` of the tasks on each node that has any.
std::unordered_map<std::string_view, std::vector<std::size_t>> placements_by_node(
    const model::PlanRecord& plan);

/// The word that a chart shows for `node.unavailable`: the status "stale" is shown as "down".
std::string why_unavailable(const model::PlannedNode& node);

}  // namespace blomers::formats
