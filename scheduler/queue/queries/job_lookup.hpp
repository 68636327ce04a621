// Which job a request means by a name or an ID.
#pragma once

#include "db/journal/job_journal.hpp"
#include "wire/call.hpp"

namespace blomers::service {

/// The job that the member "job" means. Text means the first of these that exists: the caller's latest job of
/// that name, the caller's job with that ID, another user's job of that name, another's with that ID. Throws
/// an RpcError if there is none, and an InputError if several jobs of other users could be meant.
db::JobRow job_named_in(const wire::Call& call, const db::JobJournal& journal);

}  // namespace blomers::service
