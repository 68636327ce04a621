// The caller's environment and umask, as a job carries them to other machines.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "planner/model/execution.hpp"

namespace blomers::foreign {

/// This process's variables, but for those that belong to one machine, login or task. The names of those
/// that a job file cannot hold, such as those that are too long, are added to `refused`.
std::vector<model::Variable> portable_environment(std::vector<std::string>* refused = nullptr);

/// Reads it without setting it, so other threads are safe.
int process_umask();

}  // namespace blomers::foreign
