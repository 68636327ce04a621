// How a user's estimates turn out, learned from some commands and carried to those that have not run.
#pragma once

#include <array>

#include "scheduler/prediction/run_times/regression.hpp"

namespace blomers::run_times {

/// A belief about the logarithm of a command's mean time over some reference, such as its estimate.
struct Bias {
  double mean = 0;
  double user_variance = 0;  ///< shared by all the user's commands
  double command_variance = 0;
};

/// Of an estimate, before any of its user's has been put to the test.
constexpr Bias untested_estimate{-0.25, 0.12, 0.13};
/// Of the time that is assumed when nothing is known.
constexpr Bias no_estimate{0, 1.6, 1.6};

/// A mixture of four kinds of user: one who is exact, one who is close, one who pads, and one who hardly
/// knows.
class EstimateBias {
 public:
  /// `ratio` is the logarithm of one command's mean time over its estimate.
  void observe(Gaussian ratio);

  bool informed() const { return informed_; }
  /// For another command.
  Bias predict() const;

 private:
  struct Kind {
    double chance = 0;
    Bias bias;
  };

  std::array<Kind, 4> kinds_{{{0.15, {-0.01, 0.0004, 0.0016}},
                              {0.12, {-0.1, 0.01, 0.04}},
                              {0.63, {-0.82, 0.05, 0.16}},
                              {0.1, {-1, 1.5, 1.2}}}};
  bool informed_ = false;
};

}  // namespace blomers::run_times
