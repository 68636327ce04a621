// Slurm batch scripts, fitted to the pool that they are submitted to.
#pragma once

#include <functional>

#include "cli/client/session.hpp"
#include "planner/slurm/batch_job.hpp"

namespace blomers::cli {

/// This process, and the session's pool. With no scheduler, that is this machine.
slurm::Submitter submitter_of(Session& session);

/// The params of jobs.submit. Warnings go to standard error.
Json batch_script_params(Session& session, const slurm::Script& script);

/// Gives `submit` the params of jobs.submit. A batch script that is refused is tried again without its
/// --mail-type, with a warning: most scripts ask for mail, and must run even where the site sends none.
Json with_optional_mail(Json params, const std::function<Json(const Json&)>& submit);

}  // namespace blomers::cli
