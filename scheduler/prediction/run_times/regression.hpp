// Bayesian regression of the logarithm of a run time, on runs of which some have not ended yet.
#pragma once

#include <span>
#include <vector>

#include "scheduler/prediction/run_times/noise.hpp"

namespace blomers::run_times {

struct Term {
  int column = 0;
  double value = 0;
};
/// A sparse row of the design matrix.
using Terms = std::vector<Term>;

double dot(const Terms& terms, std::span<const double> weights);

struct Observation {
  Terms terms;
  double value = 0;
  bool censored = false;  ///< the true value is larger
  double weight = 1;
};

struct Gaussian {
  double mean = 0;
  double variance = 0;
};

/// What is believed before any run. Column 0 is the level: the logarithm of the mean, whatever the spread.
struct Design {
  static constexpr int always = -1;

  struct Column {
    Gaussian prior;
    int effect = always;        ///< the effect that it is a part of
    Gaussian without{0, 1e-8};  ///< its prior if that effect is absent
  };

  std::vector<Column> columns;
  std::vector<double> effects;  ///< the chance that each is present
  double usual_spread = 0.55;
  double short_tail_chance = 0.15;  ///< of `Noise::extreme_value`

  int add_column(Column column);
  int add_effect(double chance);
};

/// An accelerated failure time model, with spike-and-slab priors. The posterior is a mixture over the effects
/// that are present, the kind of noise and a grid of spreads. Each component is Laplace's approximation.
class Regression {
 public:
  /// One possible truth.
  struct Draw {
    std::vector<double> weights;
    double spread = 0;
    Noise noise = Noise::normal;
  };

  /// The observations must be finite.
  Regression(const Design& design, std::span<const Observation> observations);

  /// The mean weights and spread, and the likelier noise.
  const Draw& centre() const { return centre_; }
  /// The logarithm of the mean time.
  double log_mean_of(const Terms& terms) const { return dot(terms, centre_.weights) + log_mean_; }
  /// Of the fitted value, which more runs would take away.
  double variance_of(const Terms& terms) const;
  Draw draw(Random& random) const;

 private:
  struct Component {
    Draw mode;
    std::vector<double> factor;  ///< Cholesky's, of the precision, row by row
    double weight = 0;           ///< its logarithm, until all are normalised
  };

  void add_components(const Design& design, std::span<const Observation> observations,
                      const std::vector<bool>& present, Noise noise, double widest);
  void drop_negligible();
  void summarise();

  std::vector<Component> components_;
  Draw centre_;
  double log_mean_ = 0;
  std::vector<double> covariance_;
};

}  // namespace blomers::run_times
