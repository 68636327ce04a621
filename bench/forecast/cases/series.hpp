// Generated series of load, and the score of forecasts that are made along a series.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "reports/forecast/samples.hpp"

namespace blomers::bench {

enum class LoadKind { office, daily_wave, bursts, level_shifts, wandering, noise, filling, uneven_office };

struct NamedKind {
  std::string_view name;
  LoadKind kind;
};
std::span<const NamedKind> load_kinds();

/// Percentages, every 5 minutes; or, for `uneven_office`, at random times and with outages.
std::vector<forecast::Sample> generate_load(LoadKind kind, std::uint64_t seed, int days);

struct ForecastScore {
  double error_ratio = 0;  ///< the mean absolute error over that of "the same as the last such period"
  double coverage = 0;     ///< the share of outcomes within the interval
  int forecasts = 0;
};

/// After `warm_up`, forecasts the mean over `horizon` at every `stride`th sample, from those so far.
ForecastScore score_forecasts(std::span<const forecast::Sample> samples, Seconds horizon, Seconds warm_up,
                              int stride);

}  // namespace blomers::bench
