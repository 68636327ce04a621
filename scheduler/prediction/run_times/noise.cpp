#include "scheduler/prediction/run_times/noise.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace blomers::run_times {
namespace {

constexpr double log_root_two_pi = 0.9189385332046727;
constexpr double gumbel_deviation = 1.2825498301618641;  ///< pi over the root of 6

/// On the scale of Gumbel's own distribution, and small enough for its exponential.
double gumbel_scale(double z) {
  return std::min(z * gumbel_deviation - std::numbers::egamma, 200.0);
}

/// For a tail of at most a half. Abramowitz and Stegun, 26.2.23: the error is under 0.00045.
double upper_normal_quantile(double log_tail) {
  const double t = std::sqrt(-2 * log_tail);
  return t -
         (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
}

}  // namespace

Likelihood log_density(Noise noise, double z) {
  if (noise == Noise::normal) return {-z * z / 2 - log_root_two_pi, -z, -1};
  const Likelihood survival = log_survival(noise, z);
  return {survival.value + gumbel_scale(z) + std::log(gumbel_deviation), survival.slope + gumbel_deviation,
          survival.curvature};
}

Likelihood log_survival(Noise noise, double z) {
  if (noise == Noise::extreme_value) {
    const double value = -std::exp(gumbel_scale(z));
    return {value, value * gumbel_deviation, value * gumbel_deviation * gumbel_deviation};
  }
  const double density = log_density(noise, z).value;
  // Far out, erfc underflows, and Mills' ratio is as good.
  if (z > 20) return {density - std::log(z + 1 / z), -z - 1 / z, -1};
  const double value = std::log(std::erfc(z / std::numbers::sqrt2) / 2);
  const double hazard = std::exp(density - value);
  return {value, -hazard, -hazard * (hazard - z)};
}

double quantile_at(Noise noise, double log_survival) {
  log_survival = std::min(log_survival, -1e-12);
  if (noise == Noise::extreme_value)
    return (std::log(-log_survival) + std::numbers::egamma) / gumbel_deviation;
  if (log_survival < -std::numbers::ln2) return upper_normal_quantile(log_survival);
  return -upper_normal_quantile(std::log(-std::expm1(log_survival)));
}

double log_mean(Noise noise, double spread) {
  if (noise == Noise::normal) return spread * spread / 2;
  const double scale = spread / gumbel_deviation;
  return std::log(std::tgamma(1 + scale)) + std::numbers::egamma * scale;
}

double draw_normal(Random& random) {
  return quantile_at(Noise::normal, std::log(draw_share(random)));
}

}  // namespace blomers::run_times
