// An exponentially weighted mean and covariance of several quantities, and the Mahalanobis distance from
// them.
#pragma once

#include <span>
#include <vector>

namespace blomers::alerts {

class OnlineGaussian {
 public:
  /// `floors` are deviations that are added to those learned, so that what never varied may still vary a
  /// little. A sample's weight falls by e over `memory` later ones.
  OnlineGaussian(std::vector<double> floors, double memory);

  void learn(std::span<const double> sample);
  int samples() const { return samples_; }

  /// Appends what it has learned to `state`.
  void save(std::vector<double>& state) const;
  /// False, with nothing changed, if `state` is not that of as many quantities.
  bool restore(std::span<const double> state);

  double distance(std::span<const double> sample) const;

  /// The same for one quantity by itself, in standard deviations.
  double distance_of(std::size_t quantity, double value) const;

  /// The distance that a Gaussian sample passes about once in 100,000.
  double rare_distance() const;

 private:
  /// Of the lower triangle: `column` is at most `row`.
  double covariance(std::size_t row, std::size_t column) const;

  std::vector<double> floors_;
  double memory_;
  int samples_ = 0;
  std::vector<double> mean_;
  std::vector<double> moments_;
};

}  // namespace blomers::alerts
