// Reaches a job's nodes, for what the scheduler does not do: to start the tasks of a step, and to signal
// them.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "cli/slurm/invocation.hpp"

namespace blomers::slurm {

/// It may connect, and so may throw.
using QueueAccess = std::function<cli::BatchQueue&()>;

/// Those of `nodes` that need no ssh: this machine's own, and those whose agents are on it.
std::set<std::string> nodes_on_this_machine(const QueueAccess& queue, const Words& nodes);

/// A command line, and what must come first on its standard input. The rest of that is left for the script.
struct NodeCommand {
  Words words;
  std::string input;
};
/// Runs shell text on another node. The text is not on the command line, where other users could read it.
NodeCommand over_ssh(const std::string& node, const std::string& script);

struct SignalScope {
  bool batch_shell = false;
  bool children = false;  ///< all other processes of the job too
  bool steps = true;      ///< the tasks that srun started
  std::string step;       ///< only those of this step, if not empty
};
/// Signals the processes that have this value of `allocation_variable`. False if the node cannot be reached.
bool signal_job(const std::string& node, bool is_local, const std::string& allocation,
                const SignalScope& scope, int number);

}  // namespace blomers::slurm
