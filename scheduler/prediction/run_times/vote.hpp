// Estimates a run time by a vote of earlier runs, in which the recent and the similar count most.
#pragma once

#include <span>

#include "scheduler/prediction/run_times/earlier_run.hpp"

namespace blomers::run_times {

/// Run times cluster (a crash at once, the usual time, the limit), and a mean falls between the
/// clusters. This picks the time that is nearest, as a ratio, to the most votes. Newest precedent first.
Estimate vote(const Work& work, std::span<const EarlierRun> precedents);

}  // namespace blomers::run_times
