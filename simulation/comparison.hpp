// Runs several strategies on the same scenarios, and sets their figures side by side.
#pragma once

#include <functional>
#include <span>

#include "core/clock.hpp"
#include "simulation/interval.hpp"
#include "simulation/outcome.hpp"
#include "simulation/strategy.hpp"

namespace blomers::simulation {

struct StrategyResult {
  Strategy strategy;
  std::vector<Outcome> outcomes;  ///< by seed
  Seconds took{0};                ///< in real time; the first to need a forecast pays for it

  /// The mean over the seeds. With one seed, the interval of a mean over jobs comes from resampling the
  /// weeks of submission, and other measures have none.
  Interval figure(Measure measure) const;
  /// This one's figure over the other's, paired by seed or by week.
  Interval over(const StrategyResult& other, Measure measure) const;
};

struct Comparison {
  std::function<Scenario(std::uint64_t seed)> scenario;  ///< may be called on several threads at once
  std::vector<Strategy> strategies;
  PlanningOptions planning;
  std::uint64_t first_seed = 1;
  int seeds = 1;
  int threads = 1;                                   ///< they change no figure
  std::function<void(int done, int runs)> progress;  ///< may be empty; one call at a time
};

std::vector<StrategyResult> compare(const Comparison& comparison, const Clock& clock);

/// Those that are above 0 for some strategy.
std::vector<MeasureName> nonzero_measures(std::span<const StrategyResult> results);

}  // namespace blomers::simulation
