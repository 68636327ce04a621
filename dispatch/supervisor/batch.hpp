// Supervises one attempt inside a batch job.
#pragma once

#include "dispatch/engines/spool.hpp"
#include "dispatch/supervisor/messages.hpp"

namespace blomers::dispatch {

/// Returns when the attempt has ended, or at once if another supervisor has claimed it. Its record is in
/// AttemptFiles, which the dispatcher reads on the shared file system. SIGTERM stops it. Throws an Error if
/// it has started nothing.
void run_batch_attempt(const Spool& spool, const Start& request);

}  // namespace blomers::dispatch
