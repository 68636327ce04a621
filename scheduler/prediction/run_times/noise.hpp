// The distributions of the scatter in the logarithm of a run time, each with mean 0 and variance 1.
#pragma once

#include "core/random.hpp"

namespace blomers::run_times {

enum class Noise {
  normal,         ///< times are log-normal: a few are far longer than the rest
  extreme_value,  ///< times follow Weibull's distribution, whose tail is shorter
};

/// A log-likelihood, and its first two derivatives.
struct Likelihood {
  double value = 0;
  double slope = 0;
  double curvature = 0;
};

/// Of being at `z`.
Likelihood log_density(Noise noise, double z);
/// Of being above `z`.
Likelihood log_survival(Noise noise, double z);
/// The inverse of `log_survival`.
double quantile_at(Noise noise, double log_survival);
/// The logarithm of the mean of exp(spread * z).
double log_mean(Noise noise, double spread);

/// A uniform draw that is never 0.
inline double draw_share(Random& random) {
  return 1 - random.unit();
}
double draw_normal(Random& random);

}  // namespace blomers::run_times
