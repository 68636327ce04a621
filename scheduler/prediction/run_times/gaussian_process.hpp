// Fits run times to parameters, so that the rest of a sweep can be predicted from its first few tasks.
#pragma once

#include <span>
#include <vector>

#include "scheduler/prediction/run_times/earlier_run.hpp"

namespace blomers::run_times {

/// A Gaussian process on the logarithm of the time. Each parameter multiplies the time by a factor of
/// its own: for a number, a power of it with a gentle bend; for a word, anything. The noise, and whether
/// the parameters matter at all, are chosen by their likelihood.
class GaussianProcess {
 public:
  struct Prediction {
    double log_seconds = 0;
    double variance = 0;
    double model_variance = 0;  ///< the part of the variance that more runs would take away
    double untried = 0;         ///< the part of that which is due to parameters that have hardly varied
  };

  /// There must be at least one, and their runs must outlive this.
  explicit GaussianProcess(std::span<const EarlierRun> earlier_runs);

  Prediction predict(const Parameters& parameters) const;

 private:
  struct Setting {
    std::string_view word;
    std::optional<double> logarithm;  ///< of a number, less the parameter's mean
  };
  struct Axis {
    std::string_view name;
    double centre = 0;
  };
  struct Solution {
    double signal = 0;  ///< the weight of the parameters' kernel
    double noise = 0;
    std::vector<double> factor;    ///< Cholesky's, of the covariance, row by row
    std::vector<double> whitened;  ///< the times, solved against it
    double log_likelihood = 0;
  };
  using Point = std::vector<Setting>;

  Point point_of(const Parameters& parameters) const;
  static double kernel(const Point& a, const Point& b);
  double untried_variance(const Point& point) const;
  Solution solve(std::span<const double> kernels, double signal, double noise) const;

  std::vector<Axis> axes_;
  std::vector<Point> points_;
  std::vector<double> log_times_;  ///< less `centre_`
  double centre_ = 0;
  Solution best_;
};

}  // namespace blomers::run_times
