// Notices when a node's metrics, taken together, are far from what it has shown so far.
#pragma once

#include <optional>
#include <vector>

#include "scheduler/alerts/detection/online_gaussian.hpp"
#include "scheduler/alerts/detection/readings.hpp"

namespace blomers::alerts {

struct Anomaly {
  double distance = 0;
  double limit = 0;
  Metric metric = Metric::cpu_used;  ///< the one that is furthest out by itself
};

/// Readings are averaged over five minutes. Each such mean is tested first, and only then learned from.
class AnomalyDetector {
 public:
  /// Gives an anomaly at the reading that ends an unusual five minutes.
  std::optional<Anomaly> add(const NodeReading& reading, Instant now, double margin);

 private:
  struct Track {
    Metric metric;
    double sum = 0;
    int count = 0;
    double level = 0;
    double hourly_mean = 0;
    double hourly_spread = 0;
  };

  /// Ends a period, and gives each metric's level, hourly mean and hourly spread.
  std::vector<double> take_features();
  void start(const NodeReading& reading);

  std::vector<Track> tracks_;
  std::optional<OnlineGaussian> normal_;
  std::optional<Instant> period_end_;
  double recent_maximum_ = 0;
};

}  // namespace blomers::alerts
