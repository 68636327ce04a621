// Reads an unfinished job back from the journal.
#pragma once

#include "db/journal/job_journal.hpp"
#include "scheduler/queue/state/jobs/queued_job.hpp"

namespace blomers::service {

/// With its progress. Throws an InputError if its definition, runs or open attempts make no sense.
/// `unrecorded` gets the tasks that are skipped, but have no row yet.
queue::QueuedJob read_stored_job(const db::JobJournal& journal, const db::JobRow& row, Timestamp now,
                                 queue::QueuedJob::Numbers* unrecorded = nullptr);

/// What can be done about a job that cannot be read, in one sentence.
std::string unreadable_job_remedy(queue::JobId id);

}  // namespace blomers::service
