// The variables that belong to one machine, login or task, and so never travel with a job.
#pragma once

#include <string_view>

namespace blomers::model {

/// Whether a task has this variable from where it runs, even if its job has a complete environment.
bool belongs_to_login(std::string_view name);

/// Those, and the ones that describe the caller's own shell or task.
bool stays_behind(std::string_view name);

}  // namespace blomers::model
