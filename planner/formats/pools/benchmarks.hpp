// The public benchmark formats, which bring their own machines.
#pragma once

#include <string>
#include <string_view>

#include "planner/model/conversion/named_problem.hpp"

namespace blomers::formats {

// Each names jobs, tasks and nodes by position, from "0", and throws an InputError that names `file`,
// the line and the cause.

/// A matrix of times, task by task, after a line "tasks machines"; without that line, 512 x 16.
model::NamedProblem read_etc(std::string_view text, const std::string& file);

/// A line "jobs machines", then a line a job of "machine time" pairs.
model::NamedProblem read_jobshop(std::string_view text, const std::string& file);

/// A flexible job shop. Machines count from 0, or from 1 as in classic .fjs files.
model::NamedProblem read_flexible(std::string_view text, const std::string& file);

}  // namespace blomers::formats
