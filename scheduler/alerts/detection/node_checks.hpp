// Applies the rules for nodes to one node.
#pragma once

#include <map>
#include <string>

#include "scheduler/alerts/detection/anomaly_detector.hpp"
#include "scheduler/alerts/detection/conditions.hpp"
#include "scheduler/alerts/detection/disk_trend.hpp"
#include "scheduler/alerts/detection/readings.hpp"

namespace blomers::alerts {

/// The key of the cause that a node which is down shares with the jobs that ran on it.
std::string node_down_cause(const std::string& node);

/// How many of the node's series the rule watches now.
std::size_t count_series(const Threshold& rule, const NodeReading& node);

/// A drained node gets no new violation, since someone is working on it. Those that it has go on.
class NodeChecks {
 public:
  /// True if the anomaly detector has learned something.
  bool check(const NodeReading& node, const Round& round);

  Conditions conditions;
  AnomalyDetector detector;

 private:
  void check_presence(const NodeReading& node, const Round& round);
  void check_threshold(const NodeReading& node, const Threshold& rule, const Round& round);
  void check_filling(const NodeReading& node, const Round& round);
  void check_gpus(const NodeReading& node, const Round& round);
  bool check_behaviour(const NodeReading& node, const Round& round);

  std::map<std::string, DiskTrend, std::less<>> trends_;  ///< by file system
  std::optional<Instant> last_anomaly_;
  int calm_periods_ = 0;  ///< since then
};

}  // namespace blomers::alerts
