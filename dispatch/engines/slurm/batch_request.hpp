// What Slurm is asked for on behalf of one attempt: its nodes, a partition, cores, memory, GPUs and time.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dispatch/engines/engine.hpp"
#include "dispatch/engines/slurm/cluster.hpp"
#include "dispatch/engines/slurm/slurm_options.hpp"

namespace blomers::dispatch {

/// The end of an attempt that this cluster cannot run as it is now.
std::optional<Status> find_obstacle(const Order& order, const SlurmOptions& options,
                                    const SlurmCluster& cluster);

/// The end of an attempt one of whose nodes is out of service.
std::optional<Status> find_outage(const Order& order, const SlurmCluster& cluster);

/// The order as its batch script gets it: without our choice of GPUs wherever Slurm makes its own.
Order order_for_script(Order order, const SlurmCluster& cluster);

/// It reads the batch script from its input.
std::vector<std::string> sbatch_command(const Order& order, const SlurmOptions& options,
                                        const SlurmCluster& cluster);

}  // namespace blomers::dispatch
