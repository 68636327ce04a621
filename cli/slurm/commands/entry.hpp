// Runs blomers as one of Slurm's commands, when it is called by that name.
#pragma once

#include <optional>

namespace blomers::slurm {

/// The exit status; nothing if the program's name is not that of a Slurm command.
std::optional<int> run_by_name(int argc, char** argv);

}  // namespace blomers::slurm
