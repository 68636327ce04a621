// A job as other sites see it: what it takes to plan it, with no command, path, value or variable.
#pragma once

#include "planner/model/job.hpp"
#include "scheduler/federation/negotiation/message.hpp"

namespace blomers::service {

/// Nothing if the job is too large to offer. `home` is this site's name.
std::optional<federation::Work> work_of(const model::Job& job, const std::string& home);

/// The job to plan for `work`, whatever the sender has put there: it ranks below all of this site's own,
/// and runs nothing without its owner's definition. Throws an InputError.
model::Job guest_of(const federation::Work& work);

/// "film@lyon", for a guest's name and for its user's, who is thus no user of this site.
std::string name_abroad(const std::string& name, const std::string& home);

}  // namespace blomers::service
