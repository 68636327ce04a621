// Notices when a node's metrics, taken together, are far from what it has shown so far.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "core/clock.hpp"
#include "scheduler/alerts/detection/online_gaussian.hpp"

namespace blomers::alerts {

/// The used shares of the processors and of memory, then the bytes a second that are received and sent.
using Activity = std::array<std::optional<double>, 4>;

struct Judgement {
  bool unusual = false;
  double distance = 0;
  double limit = 0;
  std::size_t furthest = 0;  ///< the place in `Activity` of the metric that is furthest out by itself
};

/// Readings are averaged over five minutes. Each such mean is tested first, and only then learned from.
class AnomalyDetector {
 public:
  /// Gives a judgement at the reading that ends five minutes.
  std::optional<Judgement> add(const Activity& activity, Instant now, double margin);

  /// What it has learned. It is stored, so a new layout needs a new first number.
  std::vector<double> state() const;
  /// False, with nothing changed, if that is not a state.
  bool restore(std::span<const double> state);

 private:
  struct Track {
    std::size_t metric = 0;
    double sum = 0;
    int count = 0;
    double level = 0;
    double hourly_mean = 0;
    double hourly_spread = 0;
  };

  /// Ends a period, and gives each metric's level, hourly mean and hourly spread.
  std::vector<double> take_features();
  void start(std::vector<Track> tracks);

  std::vector<Track> tracks_;
  std::optional<OnlineGaussian> normal_;
  std::optional<Instant> period_end_;
  double recent_maximum_ = 0;
};

}  // namespace blomers::alerts
