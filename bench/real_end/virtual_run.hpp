// Runs a workload on the scheduler's own queue, planning, starting and learning, in virtual time.
#pragma once

#include "bench/real_end/result.hpp"

namespace blomers::real_end {

/// Twice, on one new scheduler. With `verbose`, each start and promise goes to standard error.
Result run_virtually(const Workload& workload, bool verbose);

}  // namespace blomers::real_end
