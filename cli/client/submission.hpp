// Hands a job file to the scheduler exactly once, even if a reply is lost.
#pragma once

#include <string>

#include "core/json_fwd.hpp"
#include "planner/model/job.hpp"
#include "wire/client.hpp"

namespace blomers::cli {

/// The jobs of a file in any format that we read. Warnings about unsupported constructs go to
/// standard error.
std::vector<model::Job> jobs_of(const std::string& file, Timestamp now);
/// The same, with what a dispatcher needs to read files that the jobs write as they run.
std::vector<model::Job> jobs_to_run(std::string_view text, const std::string& file, Timestamp now);

/// The params that give a file's jobs to plan.preview or jobs.submit. The file is read here too, so that
/// a bad one gets its error even when no scheduler answers, and what it names is found with our rights.
Json preview_params_of(const std::string& file);
Json job_params_of(std::string text, const std::string& file);

/// The result of jobs.submit. Gives the request a key if it has none, and tries again for some seconds
/// while the scheduler cannot be reached.
Json submit_once(wire::Client& scheduler, Json params);

}  // namespace blomers::cli
