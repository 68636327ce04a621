// Adds the end of each failed task's errors to an explanation. The scheduler cannot, since it never sees
// output.
#pragma once

#include <string>

#include "cli/client/scheduler_connection.hpp"

namespace blomers::cli {

/// Gives "errors" to the failures in `explanation`, the result of jobs.explain for `job`, where this user can
/// read the log: here, or on the task's node through ssh.
void add_error_excerpts(Json& explanation, SchedulerConnection& connection, const Json& job,
                        const std::string& ssh_config);

}  // namespace blomers::cli
