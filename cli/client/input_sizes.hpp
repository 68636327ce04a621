// Finds the sizes of tasks' input files, from which run times are learned. A scheduler never looks at users'
// files.
#pragma once

#include <filesystem>
#include <span>

#include "core/json_fwd.hpp"
#include "planner/model/job.hpp"

namespace blomers::cli {

/// The member "input_sizes" of jobs.submit: for each job, by task, a size for each copy. Null if none is
/// found. A copy's input is the files that it `reads`; or else the first file that its command or its sweep
/// names, and that is its own. `directory` is where relative folders start.
Json input_sizes_of(std::span<const model::Job> jobs, const std::filesystem::path& directory);

}  // namespace blomers::cli
