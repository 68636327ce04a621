// Turns Slurm's tasks, CPUs, memory, GPUs and node lists into what a task holds on each of its nodes.
#pragma once

#include "planner/model/job.hpp"
#include "planner/slurm/options.hpp"
#include "planner/slurm/submitter.hpp"

namespace blomers::slurm {

/// "[gpu:][MODEL:]COUNT".
struct GpuRequest {
  int count = 0;
  std::string model;
};
GpuRequest parse_gpus(std::string_view text);

/// The GPUs on each node, of --gres, --gpus, --gpus-per-node or --gpus-per-task.
GpuRequest gpus_per_node(const Options& options, int nodes, int tasks_per_node);

/// "2" or "2-4": the least and the most.
std::pair<int, int> parse_node_range(std::string_view text);

/// Sets the task's nodes, cores, memory, disk and needs, and gives the number of Slurm's tasks. Throws an
/// InputError, which is a Rejection if no nodes of the pool could ever do.
int request_resources(model::Task& task, Options& options, const Submitter& submitter);

}  // namespace blomers::slurm
