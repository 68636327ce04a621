// Reads a script with #SBATCH lines as a job file.
#pragma once

#include "planner/import/import.hpp"
#include "planner/slurm/batch_job.hpp"

namespace blomers::foreign {

/// This process, with no knowledge of a pool.
slurm::Submitter process_submitter();

/// Throws an InputError with the file, the line and the cause.
Import read_batch_script(const slurm::Script& script, const slurm::Submitter& submitter);

}  // namespace blomers::foreign
