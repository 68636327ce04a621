// The shell command that does what HTCondor would do to run one process of a submit description.
#pragma once

#include "planner/import/htcondor/macros.hpp"
#include "planner/model/job.hpp"

namespace blomers::foreign {

/// Sets the task's command and environment.
void write_command(model::Task& task, Macros& macros, const Location& queued, Notes& notes);

/// A program's path as the shell must have it, since HTCondor never looks in PATH.
std::string path_of_program(const std::string& name);

}  // namespace blomers::foreign
