// Tells of a job's tasks that have used more memory than they asked for, and what to ask for.
#pragma once

#include "db/journal/job_journal.hpp"
#include "planner/explain/explanation.hpp"

namespace blomers::service {

/// Of the worst few tasks; or of `task` alone, if it is not empty.
std::vector<explain::Finding> memory_findings(const db::JobJournal& journal, std::int64_t job,
                                              const std::string& task = "");

/// The worst few, for a job's summary; null if there is none.
Json memory_overruns_json(const db::JobJournal& journal, std::int64_t job);

}  // namespace blomers::service
