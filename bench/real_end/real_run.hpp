// Runs a workload as a user would: on real agents and a real scheduler, with `blomers run`.
#pragma once

#include "bench/real_end/result.hpp"

namespace blomers::real_end {

/// Twice, on one new scheduler, while the rivals run the same commands beside it. Every task sleeps, and
/// every node is this machine.
Result run_for_real(const Workload& workload);

}  // namespace blomers::real_end
