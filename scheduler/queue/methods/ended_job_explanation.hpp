// What "jobs.explain" says of a job that has ended: how, and which of its tasks failed.
#pragma once

#include "db/journal/job_journal.hpp"
#include "planner/explain/explanation.hpp"

namespace blomers::service {

/// Of all the job's tasks if `task` is empty. Only its `owner` sees messages and the values of sweeps.
explain::Explanation explain_ended_job(const db::JobJournal& journal, const db::JobRow& job,
                                       const std::string& task, bool owner);

}  // namespace blomers::service
