#include "scheduler/prediction/run_times/estimate_bias.hpp"

#include <algorithm>
#include <cmath>

namespace blomers::run_times {

void EstimateBias::observe(Gaussian ratio) {
  // An estimate that is a thousand times too long tells no more than one that is fifty.
  const double seen = std::clamp(ratio.mean, -4.0, 4.0);
  double sum = 0;
  for (auto& [chance, bias] : kinds_) {
    const double variance = bias.user_variance + bias.command_variance + ratio.variance;
    const double innovation = seen - bias.mean;
    sum += chance *= std::exp(-innovation * innovation / variance / 2) / std::sqrt(variance);
    const double gain = bias.user_variance / variance;
    bias.mean += gain * innovation;
    bias.user_variance *= 1 - gain;
  }
  for (Kind& kind : kinds_) kind.chance = std::max(kind.chance / sum, 1e-6);
  informed_ = true;
}

Bias EstimateBias::predict() const {
  Bias mixed;
  for (const auto& [chance, bias] : kinds_) mixed.mean += chance * bias.mean;
  for (const auto& [chance, bias] : kinds_) {
    mixed.user_variance += chance * (bias.user_variance + std::pow(bias.mean - mixed.mean, 2));
    mixed.command_variance += chance * bias.command_variance;
  }
  return mixed;
}

}  // namespace blomers::run_times
