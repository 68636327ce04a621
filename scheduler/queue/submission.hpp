// Reads the jobs in a request. It takes long for a large file, so it needs nothing of the loop's.
#pragma once

#include <string>
#include <vector>

#include "scheduler/nodes/snapshot.hpp"
#include "wire/call.hpp"

namespace blomers::service {

/// The name of the request's job file, for errors.
std::string file_named_in(const Json& params);

/// The IDs in the member "jobs".
std::vector<std::int64_t> job_ids_in(const Json& params);

/// The jobs of "text" or "jobs", as the caller's own, with divisible work cut for this pool. Only an
/// administrator may name another user. Throws an InputError or an RpcError.
std::vector<model::Job> jobs_in(const wire::Call& call, const nodes::Snapshot& pool, Timestamp now);

}  // namespace blomers::service
