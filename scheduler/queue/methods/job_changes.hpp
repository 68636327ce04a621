// Reads what "jobs.modify", "jobs.retry", "jobs.hold" and "jobs.cancel" are to change of a job.
#pragma once

#include <string>
#include <vector>

#include "core/json_fwd.hpp"
#include "scheduler/queue/state/jobs/queued_job.hpp"

namespace blomers::service {

// Each throws an InputError.

/// Sets the job's fields in "set", and those in "set_tasks" of every task or of the one in "task". Names and
/// values are those of a JSON job file, and null gives a field its default.
void apply_modification(model::Job& job, const Json& params, Timestamp now);

/// Of a corrected file's jobs, the only one, or else the one of this name.
model::Job correction_among(std::vector<model::Job> jobs, const std::string& name);

/// A request's "tasks", which are missing if it is for the whole job.
std::vector<std::string> tasks_in(const Json& params);

/// Each of `names` is a task, one copy of it, or the index of a copy of the only task, which is written out.
std::vector<std::string> full_names(const queue::QueuedJob& job, const std::vector<std::string>& names);

}  // namespace blomers::service
