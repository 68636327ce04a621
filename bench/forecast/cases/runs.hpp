// The accuracy of learned run times, on a log and on generated sweeps: the mean of min(estimate, run)
// over max(estimate, run).
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "simulation/workloads/swf.hpp"

namespace blomers::bench {

struct RunTimeScore {
  double accuracy = 0;
  double within_cautious = 0;  ///< the share of runs
  double last_two = 0;         ///< the accuracy of the mean of the user's last two runs
  double users_own = 0;
};

/// Each job is estimated at its submission, from the jobs that had ended by then.
RunTimeScore score_log(const swf::Log& log);

enum class SweepKind { alike, seeds, sizes, sizes_and_methods };

struct NamedSweep {
  std::string_view name;
  SweepKind kind;
  int nodes = 1;  ///< several have speeds from 0.5 to 2, which the learner is not told
};
std::span<const NamedSweep> sweep_kinds();

/// 200 tasks in order, whose times have 5% of noise, and whose user gives no estimate. Scores all but the
/// first five.
RunTimeScore score_sweep(const NamedSweep& sweep, std::uint64_t seed);

}  // namespace blomers::bench
