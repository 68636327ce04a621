// Reads and writes a job's environment, the other jobs that it waits for, and its announcements.
#pragma once

#include <array>

#include "core/json_fwd.hpp"
#include "planner/formats/fields.hpp"
#include "planner/model/job.hpp"

namespace blomers::formats {

/// In the order of `model::JobDependency::On`.
constexpr std::array<std::string_view, 4> job_condition_names{"success", "failure", "end", "start"};

/// In the order of `model::Announcement::On`.
constexpr std::array<std::string_view, 3> announcement_names{"end", "failure", "start"};

void read_job_options(const Document& document, const Fields& fields, model::Job& job);
void write_job_options(const model::Job& job, Json& json);

}  // namespace blomers::formats
