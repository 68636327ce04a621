// Combines the predictors in a trimmed mean, weighted by their recent errors. The interval comes from the
// quantiles of the ensemble's own normalised errors (conformal prediction).
#pragma once

#include <vector>

#include "reports/forecast/predictors.hpp"

namespace blomers::forecast {

struct Band {
  double low = 0;
  double middle = 0;
  double high = 0;
};

class Ensemble {
 public:
  /// Backtests with a rolling origin on the latest part of `series`, which must have a value and outlive
  /// this. At each origin it forecasts `target` from what was known then, and it learns of an outcome only
  /// once that is past.
  Ensemble(const IndexedSeries& series, Target target);

  Target trained_for() const { return target_; }

  /// From the end of the series.
  Band predict(Target target) const;

 private:
  struct Trial {
    int origin = 0;
    Predictions predictions{};
    double combined = 0;
    double scale = 0;  ///< the size of error that was to be expected
  };

  Trial attempt(int origin, Target target) const;
  void learn(const Trial& trial);
  void calibrate();

  const IndexedSeries& series_;
  Target target_;
  int stride_ = 1;  ///< between origins
  Autoregression autoregression_;
  Predictions lasting_errors_{};  ///< exponentially weighted sums, long-term and short-term
  Predictions recent_errors_{};
  Predictions weights_{};
  double lasting_count_ = 0;
  double recent_count_ = 0;
  double own_lasting_error_ = 0;
  double own_recent_error_ = 0;
  std::vector<double> residuals_;  ///< the trials' errors, each over its scale
  double below_ = 0;               ///< the interval's ends, in scales
  double above_ = 0;
  double least_margin_ = 0;  ///< while there are too few trials to go by
};

}  // namespace blomers::forecast
