// Reads an unfinished job back from the journal.
#pragma once

#include "db/journal/job_journal.hpp"
#include "scheduler/queue/state/jobs/queued_job.hpp"

namespace blomers::service {

/// Of its text in the journal. Throws an InputError.
model::Job read_definition(std::string_view text);

/// With its progress. Throws an InputError if its runs or open attempts make no sense.
/// `unrecorded` gets the tasks that are skipped, but have no row yet.
queue::QueuedJob read_stored_job(const db::JobJournal& journal, const db::JobRow& row, model::Job definition,
                                 Timestamp now, queue::QueuedJob::Numbers* unrecorded = nullptr);
/// The same, and reads its definition too.
queue::QueuedJob read_stored_job(const db::JobJournal& journal, const db::JobRow& row, Timestamp now);

/// What can be done about a job that cannot be read, in one sentence.
std::string unreadable_job_remedy(queue::JobId id);

}  // namespace blomers::service
