// What a caller is shown of a job's definition and of its runs.
#pragma once

#include "scheduler/queue/persistent_queue.hpp"

namespace blomers::service {

/// Keeps only what shapes the plan, so that a field added later is private until it is named there.
Json public_part_of(const Json& definition);

/// The journal's runs, with what has changed since of those that it has as running.
std::vector<db::RunRow> current_runs(PersistentQueue& jobs, const db::JobRow& row);

Json run_json(const db::RunRow& run);

}  // namespace blomers::service
