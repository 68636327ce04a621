// What a caller is shown of a job's definition, runs and attempts.
#pragma once

#include "scheduler/execution/attempts.hpp"

namespace blomers::service {

/// Keeps only what shapes the plan, so that a field added later is private until it is named there.
Json public_part_of(const Json& definition);

/// The journal's runs, with what has changed since of those that it has as running.
std::vector<db::RunRow> current_runs(const PersistentQueue& jobs, const db::JobRow& row);

Json run_json(const db::RunRow& run);
Json promise_json(const db::PromisedEnd& end);

/// How a closed attempt ended; `unknown` if its record cannot be read.
orders::Status stored_status(const db::AttemptRow& attempt);

/// Nothing if it cannot be read.
std::optional<model::Job> stored_definition(const db::JobJournal& journal, queue::JobId id);

/// Gives "values" to each of the job's `attempts` that is of a sweep and has failed.
void add_sweep_values(Json& attempts, const PersistentQueue& jobs, queue::JobId id);

/// The job's attempts in `rows`, with the latest news of those that are open. Only its `owner` sees messages
/// and paths.
Json attempts_json(const db::JobRow& job, const std::vector<db::AttemptRow>& rows, const Attempts& open,
                   bool owner);

}  // namespace blomers::service
