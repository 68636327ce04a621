// Estimates a run time as a kernel-weighted mode of earlier runs, in which the recent and the similar count
// most.
#pragma once

#include <span>

#include "scheduler/prediction/run_times/earlier_run.hpp"

namespace blomers::run_times {

/// Run times cluster (a crash at once, the usual time, the limit), and a mean falls between the
/// clusters. This picks the time that is nearest, as a ratio, to the most weight. Newest run first.
Estimate weighted_mode(const Work& work, std::span<const EarlierRun> earlier_runs);

}  // namespace blomers::run_times
