// A recorded series, and the forecaster that suits it.
#pragma once

#include <span>

#include "reports/forecast/forecaster.hpp"

namespace blomers::forecast {

/// It stands for the time since the sample before, unless that is so long as to be a gap.
struct Sample {
  Timestamp time;
  double value = 0;
};

/// A round length of slot, of which about twelve make the horizon, and which is not much below `spacing`.
Seconds step_for(Seconds horizon, Seconds spacing);

/// The samples must be in order of time, and there must be one. Its slots end at the last sample.
/// A series that has never been negative is not forecast to be.
Forecaster forecaster_of(std::span<const Sample> samples, Seconds horizon);

}  // namespace blomers::forecast
