// Job files, in XML or JSON, and the form in which a job is stored and sent.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/json_fwd.hpp"
#include "planner/formats/sweeps.hpp"
#include "planner/model/job.hpp"

namespace blomers::formats {

/// The largest job, pool or benchmark file.
constexpr Bytes max_input_size = mebibytes(256);

/// A dependency counts as the smaller of its two tasks' counts, which is what it costs the planner.
constexpr std::int64_t max_dependencies = 20'000'000;

class Document;

/// The jobs in `text`, as `decode_text` gives it, recognised by content. Relative times count from
/// `now`. Throws an InputError that names `file`, the line and the cause. A sweep over files needs a
/// `finder`.
std::vector<model::Job> read_jobs(std::string_view text, const std::string& file, Timestamp now,
                                  const FileFinder& finder = {});
std::vector<model::Job> read_jobs(const Document& document, Timestamp now, const FileFinder& finder);

/// The job as a JSON job file would give it, with a "version", exact amounts and absolute times.
Json job_to_json(const model::Job& job);

/// The same job again. Throws an InputError if it is malformed or of a newer version.
model::Job job_from_json(const Json& json);

}  // namespace blomers::formats
