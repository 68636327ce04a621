// How far the scheduler trusts its forecasts and what it has learned.
#pragma once

#include "scheduler/prediction/capacity/capacity_forecast.hpp"

namespace blomers::service {

struct PredictionSettings {
  bool load = true;       ///< plan on the forecast of others' load, and not on the present alone
  bool run_times = true;  ///< learn run times and speeds
  double caution = prediction::ForecastOptions{}.caution;
  double ceiling = 1;
};

}  // namespace blomers::service
