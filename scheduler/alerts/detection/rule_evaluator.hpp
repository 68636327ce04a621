// Applies the rules to each round of readings, and says which symptoms hold.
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
  /// The symptoms of each subject stand together, causes before their effects. What was known of a node or a
  /// job that is no longer read is forgotten.
  std::vector<Symptom> examine(std::span<const NodeReading> nodes, std::span<const JobReading> jobs,
                               const Rules& rules, Instant now);

 private:
  /// The symptom keeps the words that it had when its condition last held.
  struct Condition {
    Hysteresis latch;
    Symptom symptom;
  };

  struct NodeState {
    Condition silent;
    std::map<std::string, Condition> thresholds;
    DiskTrend trend;
    Condition filling;
    AnomalyDetector detector;
    std::optional<Instant> last_anomaly;
    Symptom anomaly;
    std::vector<Symptom> measured;  ///< stays as it is while the node is silent
  };

  static void check_thresholds(const NodeReading& node, NodeState& state, const Rules& rules, Instant now);
  static void check_disk(const NodeReading& node, NodeState& state, const Rules& rules, Instant now);
  static void check_behaviour(const NodeReading& node, NodeState& state, const Rules& rules, Instant now);
  static bool check_deadline(const JobReading& job, Condition& condition, const Rules& rules, Instant now);

  std::map<std::string, NodeState> nodes_;
  std::map<std::string, Condition> jobs_;
};

}  // namespace blomers::alerts
