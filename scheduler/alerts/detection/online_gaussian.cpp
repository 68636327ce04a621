#include "scheduler/alerts/detection/online_gaussian.hpp"

#include <algorithm>
#include <cmath>

namespace blomers::alerts {
namespace {

/// Where an entry lies in a lower triangle that is packed row by row.
std::size_t packed(std::size_t row, std::size_t column) {
  return row * (row + 1) / 2 + column;
}

}  // namespace

OnlineGaussian::OnlineGaussian(std::vector<double> floors, double memory)
    : floors_(std::move(floors)),
      memory_(memory),
      mean_(floors_.size()),
      moments_(packed(floors_.size(), 0)) {}

void OnlineGaussian::learn(std::span<const double> sample) {
  const double weight = 1 / std::min<double>(++samples_, memory_);
  for (std::size_t row = 0; row < mean_.size(); ++row) {
    for (std::size_t column = 0; column <= row; ++column) {
      double& moment = moments_[packed(row, column)];
      moment =
          (1 - weight) * (moment + weight * (sample[row] - mean_[row]) * (sample[column] - mean_[column]));
    }
  }
  for (std::size_t row = 0; row < mean_.size(); ++row) mean_[row] += weight * (sample[row] - mean_[row]);
}

void OnlineGaussian::save(std::vector<double>& state) const {
  state.push_back(samples_);
  state.insert(state.end(), mean_.begin(), mean_.end());
  state.insert(state.end(), moments_.begin(), moments_.end());
}

bool OnlineGaussian::restore(std::span<const double> state) {
  if (state.size() != 1 + mean_.size() + moments_.size() || state[0] < 0 || state[0] > 1e9) return false;
  samples_ = static_cast<int>(state[0]);
  std::ranges::copy(state.subspan(1, mean_.size()), mean_.begin());
  std::ranges::copy(state.last(moments_.size()), moments_.begin());
  return true;
}

double OnlineGaussian::covariance(std::size_t row, std::size_t column) const {
  return moments_[packed(row, column)] + (row == column ? floors_[row] * floors_[row] : 0);
}

/// With the covariance as L L' (Cholesky), the distance is the length of y in L y = sample - mean.
double OnlineGaussian::distance(std::span<const double> sample) const {
  std::vector<double> lower(moments_.size());
  std::vector<double> solved(mean_.size());
  double square = 0;
  for (std::size_t row = 0; row < mean_.size(); ++row) {
    solved[row] = sample[row] - mean_[row];
    for (std::size_t column = 0; column <= row; ++column) {
      double rest = covariance(row, column);
      for (std::size_t at = 0; at < column; ++at) rest -= lower[packed(row, at)] * lower[packed(column, at)];
      lower[packed(row, column)] = column == row ? std::sqrt(rest) : rest / lower[packed(column, column)];
      if (column < row) solved[row] -= lower[packed(row, column)] * solved[column];
    }
    solved[row] /= lower[packed(row, row)];
    square += solved[row] * solved[row];
  }
  return std::sqrt(square);
}

double OnlineGaussian::distance_of(std::size_t quantity, double value) const {
  return std::abs(value - mean_[quantity]) / std::sqrt(covariance(quantity, quantity));
}

/// Wilson and Hilferty's approximation of the chi-squared quantile.
double OnlineGaussian::rare_distance() const {
  constexpr double normal_quantile = 4.265;
  const auto freedom = static_cast<double>(mean_.size());
  const double spread = 2 / (9 * freedom);
  return std::sqrt(freedom * std::pow(1 - spread + normal_quantile * std::sqrt(spread), 3));
}

}  // namespace blomers::alerts
