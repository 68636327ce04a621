// Applies the rules to each round of readings, and gives the violations.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "scheduler/alerts/detection/anomaly_detector.hpp"
#include "scheduler/alerts/detection/disk_trend.hpp"
#include "scheduler/alerts/detection/hysteresis.hpp"
#include "scheduler/alerts/detection/rules.hpp"

namespace blomers::alerts {

class RuleEvaluator {
 public:
  /// The violations of each subject stand together, causes before their effects. What was known of a node or
  /// a job that is no longer read is forgotten.
  std::vector<Violation> evaluate(std::span<const NodeReading> nodes, std::span<const JobReading> jobs,
                                  const Rules& rules, Instant now, std::span<const StuckReading> stuck = {});

 private:
  /// The violation keeps the message that it had when its condition last held.
  struct Condition {
    Hysteresis latch;
    Violation violation;
  };

  struct NodeState {
    Condition down;
    std::map<std::string, Condition> thresholds;
    DiskTrend trend;
    Condition filling;
    Condition gpu_failed;
    AnomalyDetector detector;
    std::optional<Instant> last_anomaly;
    Violation anomaly;
    std::vector<Violation> measured;  ///< stays as it is while the node is down
  };

  static void check_thresholds(const NodeReading& node, NodeState& state, const Rules& rules, Instant now);
  static void check_disk(const NodeReading& node, NodeState& state, const Rules& rules, Instant now);
  static void check_gpus(const NodeReading& node, NodeState& state, const Rules& rules, Instant now);
  static void check_behaviour(const NodeReading& node, NodeState& state, const Rules& rules, Instant now);
  static bool check_deadline(const JobReading& job, Condition& condition, const Rules& rules, Instant now);

  std::map<std::string, NodeState> nodes_;
  std::map<std::string, Condition> jobs_;
  std::map<std::string, Hysteresis> stuck_jobs_;
};

}  // namespace blomers::alerts
