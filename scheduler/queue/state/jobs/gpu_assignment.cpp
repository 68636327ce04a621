#include "scheduler/queue/state/jobs/gpu_assignment.hpp"

#include <algorithm>
#include <tuple>

#include "planner/model/gpu_supply.hpp"

namespace blomers::queue {

GpuAssignment::GpuAssignment(const Queue& queue, const Nodes& nodes) {
  std::vector<std::pair<const model::Node*, const model::Requirement*>> unassigned;
  const auto hold_for = [&](const QueuedJob& job, const std::string& copy) {
    const model::Requirement* const need = model::gpu_need(*job.task(copy));
    if (need == nullptr || job.released_tasks().contains(copy)) return;
    const Run& run = job.runs().at(copy);
    for (std::size_t at = 0; at < run.nodes.size(); ++at) {
      if (at < run.gpus.size()) {
        hold(run.nodes[at], run.gpus[at], *need);
      } else if (const auto node = nodes.find(run.nodes[at]); node != nodes.end()) {
        unassigned.emplace_back(node->second, need);
      }
    }
  };
  for (const QueuedJob* job : queue.running_jobs()) {
    for (const std::string& copy : job->running_tasks()) hold_for(*job, copy);
  }
  for (const auto& [node, need] : unassigned) hold(node->name, choose(*node, *need), *need);
}

GpuAssignment::Ids GpuAssignment::choose(const model::Node& node, const model::Requirement& need) const {
  // Whether nothing of ours is on it, the memory that it has left, and its place.
  std::vector<std::tuple<bool, Bytes, std::size_t>> candidates;
  for (std::size_t at = 0; at < node.gpus.size(); ++at) {
    const model::Gpu& gpu = node.gpus[at];
    if (gpu.state != model::Gpu::State::offered || !suits(gpu, need.gpu)) continue;
    const auto held = held_.find({node.name, gpu.id});
    if (held == held_.end()) {
      candidates.emplace_back(true, gpu.memory, at);
    } else if (const Bytes left = free_memory(gpu) - held->second.shared;
               need.gpu.shared && !held->second.whole && left >= need.gpu.memory) {
      candidates.emplace_back(false, left, at);
    }
  }
  if (std::ssize(candidates) < need.amount) return {};
  std::ranges::sort(candidates);
  candidates.resize(need.amount);
  std::ranges::sort(candidates, {}, [](const auto& candidate) { return std::get<2>(candidate); });
  Ids ids;
  for (const auto& [unused, left, at] : candidates) ids.push_back(node.gpus[at].id);
  return ids;
}

void GpuAssignment::hold(const std::string& node, const Ids& ids, const model::Requirement& need) {
  for (const std::string& id : ids) {
    Held& held = held_[{node, id}];
    held.whole |= !need.gpu.shared;
    held.shared = held.shared + need.gpu.memory;
  }
}

}  // namespace blomers::queue
