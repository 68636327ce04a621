// A job as other sites see it: what it takes to plan it, with no command, path, value or variable.
#pragma once

#include "planner/model/job.hpp"
#include "scheduler/federation/negotiation/message.hpp"

namespace blomers::federation {

/// Nothing if the job is too large to offer. `home` is this site's name.
std::optional<Work> work_of(const model::Job& job, const std::string& home);

/// The job to plan for `work`. Whatever the sender wrote, it ranks below this site's own jobs and has no
/// real command. Throws an InputError.
model::Job hosted_job_of(const Work& work);

/// "film@lyon": the name of a hosted job, or of its user, who thus cannot pose as a local user.
std::string qualified_name(const std::string& name, const std::string& home);

}  // namespace blomers::federation
