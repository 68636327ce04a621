// Finds Slurm's own commands for a user who also has ours, of the same names, in their PATH.
#pragma once

#include <string>

namespace blomers::dispatch {

/// "PATH=..." for env(1), without the folders in which sbatch is a link to blomers.
std::string real_slurm_path();

}  // namespace blomers::dispatch
