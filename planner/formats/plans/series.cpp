#include "planner/formats/plans/series.hpp"

#include "planner/model/job.hpp"

namespace blomers::formats {
namespace {

std::string_view task_of(const model::PlannedBlock& block) {
  return block.task.empty() ? std::string_view("(later tasks)") : block.task;
}

}  // namespace

Series::Series(const model::PlanRecord& plan) : by_task(plan.jobs.size() == 1) {
  std::unordered_map<std::string_view, std::size_t> indexes;
  const auto index_of = [&](std::string_view name) {
    const auto [found, added] = indexes.try_emplace(name, names.size());
    if (added) names.emplace_back(name);
    return found->second;
  };
  if (!by_task) {
    for (const model::PlannedJob& job : plan.jobs) index_of(job.name);
  }
  for (const model::PlacedTask& placed : plan.placements) {
    of_placement.push_back(index_of(by_task ? model::base_name(placed.task) : placed.job));
  }
  for (const model::PlannedBlock& block : plan.blocks)
    of_block.push_back(index_of(by_task ? task_of(block) : block.job));
}

std::unordered_map<std::string_view, std::vector<std::size_t>> placements_by_node(
    const model::PlanRecord& plan) {
  std::unordered_map<std::string_view, std::vector<std::size_t>> by_node;
  for (std::size_t index = 0; index < plan.placements.size(); ++index) {
    by_node[plan.placements[index].node].push_back(index);
    for (const std::string& node : plan.placements[index].other_nodes) by_node[node].push_back(index);
  }
  return by_node;
}

std::string why_unavailable(const model::PlannedNode& node) {
  return node.unavailable == "stale" ? "down" : node.unavailable;
}

}  // namespace blomers::formats
