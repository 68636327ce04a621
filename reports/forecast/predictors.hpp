// The family of cheap predictors, each of which suits some kind of series.
#pragma once

#include <array>

#include "reports/forecast/indexed_series.hpp"

namespace blomers::forecast {

/// What is forecast: the mean of `length` slots, which begin `lead` slots after the origin.
struct Target {
  int lead = 0;
  int length = 1;
};

namespace predictor {
enum : std::size_t {
  last_value,
  short_mean,
  mean,  ///< over the target's own length: "the same as the last hour"
  long_mean,
  longest_mean,
  short_median,
  median,
  long_median,
  longest_median,
  since_shift,  ///< the mean since the level last changed
  smoothing,
  trend,
  yesterday,
  daily,
  daily_from_now,  ///< the usual change from now until then, on top of the present level
  daily_from_level,
  weekly,
  weekly_from_now,
  autoregression,
  count
};
}  // namespace predictor

/// NaN from a predictor that has too little data.
using Predictions = std::array<double, predictor::count>;

/// All but the autoregression, from what came before `origin`.
Predictions predict_all(const IndexedSeries& series, int origin, Target target);

/// Regresses the outcome on the last value and the latest mean, each as a departure from the long
/// median: how much of a departure lasts. Ridge regression with exponential forgetting.
class Autoregression {
 public:
  void learn(const Predictions& inputs, double outcome);
  double predict(const Predictions& inputs) const;

 private:
  double xx_ = 0;
  double xz_ = 0;
  double zz_ = 0;
  double xy_ = 0;
  double zy_ = 0;
};

}  // namespace blomers::forecast
