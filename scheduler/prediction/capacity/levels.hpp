// The levels that a plan goes by, from the shares of a node that others have used in each half hour.
#pragma once

#include "scheduler/prediction/capacity/capacity_forecast.hpp"

namespace blomers::prediction {

/// Under a ceiling, the share of a node that is kept for what varies within a half hour.
constexpr double headroom = 0.05;

/// The forecast, as parts of `total`. Empty if it would say no more than the present does.
std::vector<Level> levels_of(const forecast::Forecaster& shares, Timestamp now, double caution, double total);

/// As `levels_of` if there is no ceiling. A ceiling is broken by peaks, not by means, and owners do not
/// keep to the minute. So under one, a level is at least what this hour has twice seen in the last
/// week, and has headroom if anyone else uses the node.
std::vector<Level> core_levels(const forecast::Forecaster& shares, Timestamp now, double caution, int cores,
                               double ceiling);

}  // namespace blomers::prediction
