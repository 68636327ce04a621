// Slurm batch scripts, fitted to the pool that they are submitted to.
#pragma once

#include "cli/client/session.hpp"
#include "planner/slurm/batch_job.hpp"

namespace blomers::cli {

/// This process, and the session's pool. With no scheduler, that is this machine.
slurm::Submitter submitter_of(Session& session);

/// The params of jobs.submit. Warnings go to standard error.
Json batch_script_params(Session& session, const slurm::Script& script);

/// Takes --mail-type out of the params of a batch script that was refused, and says whether it had one. Most
/// scripts ask for mail, and must run even where the site sends none.
bool drop_slurm_mail(Json& params);

}  // namespace blomers::cli
