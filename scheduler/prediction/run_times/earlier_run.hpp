// An earlier run of similar work, scaled to speed 1.
#pragma once

#include "scheduler/prediction/run_times/work.hpp"

namespace blomers::run_times {

/// Shorter times are all start-up, and their ratios mean nothing.
constexpr Seconds shortest_run{0.01};

struct EarlierRun {
  const Run* run = nullptr;
  double seconds = 0;
  std::uint64_t order = 0;  ///< higher for a later run, of any family
};

}  // namespace blomers::run_times
