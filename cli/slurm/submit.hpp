// What sbatch and srun share: making a job, queueing it, and its exit status.
#pragma once

#include "cli/slurm/invocation.hpp"
#include "planner/slurm/batch_job.hpp"

namespace blomers::slurm {

/// With its dependencies on an element's own ID turned into ones on its array's copy.
model::Job make_job(Invocation& call, const Script& script, Options& options);

/// Gives the ID, after printing the warnings.
model::JobId submit_job(Invocation& call, const model::Job& job, Words warnings);

/// Waits for the job's end. Gives the highest exit status of its elements, which is 1 for one that was ended.
int await_exit_status(Invocation& call, model::JobId id);

}  // namespace blomers::slurm
