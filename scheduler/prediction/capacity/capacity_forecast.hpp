// From a forecast of what others use of a node to what a plan may count on there, over time.
#pragma once

#include <vector>

#include "planner/model/pool.hpp"
#include "reports/forecast/forecaster.hpp"

namespace blomers::prediction {

/// What others are taken to use, from the level before until `until`.
struct Level {
  Timestamp until;
  double busy = 0;
};

struct ForecastOptions {
  Seconds period{1800};  ///< of one level; at least the forecaster's step
  Seconds reach{2 * 86'400};
  double caution = 0.25;  ///< 0 counts on the forecast itself, and 1 on the top of its interval
  double grain = 0;       ///< neighbouring levels that differ by less are merged
};

/// `outside` must have been given others' use alone, without that of our own tasks. Levels end at
/// whole periods, so that they stay put from one plan to the next. This is the costly part: keep the
/// result for a period or so. Empty if there has been no sample.
std::vector<Level> forecast_levels(const forecast::Forecaster& outside, Timestamp now,
                                   const ForecastOptions& options = {});

/// Either may be empty, and then the present holds for ever.
struct CapacityForecast {
  std::vector<Level> cores;
  std::vector<Level> memory;  ///< in bytes
};

struct CurrentLoad {
  Timestamp time;
  double busy_cores = 0;  ///< others' load, as it is measured
  Seconds lasts{900};     ///< it is trusted over the forecast for this long, or up to twice that
};

/// The whole cores that a plan may use beside `busy` ones, if all together may use `ceiling` of them.
int free_cores(int cores, double busy, double ceiling);

/// Sets the `forecast` and `used_by_others` of a node that has its `total`, and its memory and disk in use
/// now. Past the forecast's reach it offers its best, so that a task which ever fits can be placed.
void apply_forecast(model::Node& node, const CapacityForecast& forecast, const CurrentLoad& current,
                    double ceiling = 1);

}  // namespace blomers::prediction
