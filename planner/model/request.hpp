// What a caller hands the planner beside the problem.
#pragma once

#include <cstdint>
#include <functional>

#include "planner/model/plan.hpp"

namespace blomers::model {

enum class Algorithm {
  memetic,
  round_robin,
  least_used,
  fcfs,
  easy,
  min_min,
  max_min,
  sufferage,
  xsufferage,
  heft,
  annealing,
};

/// Returns the fraction of the time budget that is spent; at 1 or more the planner returns its
/// best plan. Several threads call it, up to some thousand times a second.
using StopRule = std::function<double()>;

/// Receives the first plan and then better ones, from any thread but one call at a time.
using Progress = std::function<void(const Plan&)>;

struct SearchState;

struct Request {
  Algorithm algorithm = Algorithm::memetic;
  std::uint64_t seed = 1;
  int threads = 1;
  /// The most to run; 0 for no limit. With the same seed and threads it gives the same plan,
  /// unless `stop` ends the search first.
  std::int64_t generations = 0;
  StopRule stop;  ///< may be empty: the planner also stops on stagnation or at the bound
  /// The current plan, with this problem's indexes and origin; new tasks are unplaced in it. It
  /// need not be valid any more. It is repaired, and then replaced only for a significant gain.
  const Plan* earlier = nullptr;
  Progress progress;    ///< may be empty
  Time least_gain = 0;  ///< a gain over `earlier` of fewer seconds is never significant
  /// If set, the general search resumes from this state, and leaves its own there for the next search.
  SearchState* state = nullptr;

  bool stopped() const { return stop && stop() >= 1; }
};

}  // namespace blomers::model
