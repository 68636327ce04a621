// Tells of a job's tasks that have used more memory than they asked for, and what to ask for.
#pragma once

#include "db/journal/job_journal.hpp"
#include "planner/explain/explanation.hpp"

namespace blomers::service {

/// Of the worst few tasks; or of `task` alone, if it is not empty.
std::vector<explain::Finding> memory_findings(const db::JobJournal& journal, std::int64_t job,
                                              const std::string& task = "");

/// Gives the job's summary the member "memory_overruns", if there are any.
void add_memory_overruns(const db::JobJournal& journal, std::int64_t job, Json& summary);

}  // namespace blomers::service
