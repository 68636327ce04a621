// The rules for alerts, their defaults, and the changes that are made to them while the scheduler runs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scheduler/alerts/rules/threshold.hpp"

namespace blomers::alerts {

constexpr std::string_view node_down_rule = "node-silent";
constexpr std::string_view filling_rule = "disk-filling";
constexpr std::string_view gpu_failed_rule = "gpu-failed";
constexpr std::string_view anomaly_rule = "anomaly";
constexpr std::string_view deadline_rule = "deadline-at-risk";
constexpr std::string_view stuck_rule = "tasks-stuck";
constexpr std::string_view cannot_start_rule = "job-cannot-start";
constexpr std::string_view job_failed_rule = "job-failed";
constexpr std::string_view standby_lost_rule = "standby-lost";

constexpr Seconds longest_hold{7 * 86400};

/// A rule that is not a threshold.
struct FixedRule {
  std::string_view name;
  std::string_view description;
};

constexpr std::array<FixedRule, 9> fixed_rules{{
    {node_down_rule, "a node is down, or a device cannot be read"},
    {filling_rule, "a file system will soon be full"},
    {gpu_failed_rule, "a GPU is lost, or cannot be read"},
    {anomaly_rule, "a node behaves unusually"},
    {deadline_rule, "a job may miss its deadline"},
    {stuck_rule, "only an absent dispatcher can finish a job's tasks"},
    {cannot_start_rule, "a job has a task that fits on no node, or has no dispatcher"},
    {job_failed_rule, "a job has failed"},
    {standby_lost_rule, "the standby is lost"},
}};

bool is_fixed_rule(std::string_view name);

std::vector<Threshold> built_in_thresholds();

/// What an administrator has set for one rule, in place of what the settings say.
struct RuleChange {
  std::optional<bool> enabled;
  ThresholdValues values;  ///< a whole threshold, or empty
};

/// A `hold` is how long a condition must last to count, and how long it must be gone to be over.
struct Rules {
  std::vector<Threshold> thresholds = built_in_thresholds();
  Seconds down_hold{30};
  Seconds deadline_hold{60};
  Seconds blocked_hold{120};
  Seconds failure_span{3600};      ///< for which a failed job stays an alert
  Seconds disk_horizon{6 * 3600};  ///< a disk that will be full within this is filling
  Seconds disk_window{3600};       ///< over which its trend is taken
  double anomaly_margin = 1.2;     ///< by which a distance must pass the recent maximum
  Seconds group_wait{15};          ///< for related violations, before an alert is raised
  std::vector<std::string> disabled;

  std::vector<std::string_view> names() const;
  /// Null if there is none.
  const Threshold* threshold(std::string_view name) const;
  bool has(std::string_view rule) const { return is_fixed_rule(rule) || threshold(rule) != nullptr; }
  bool is_enabled(std::string_view rule) const;

  /// In place of any of the same name.
  void add(Threshold rule);
  /// Throws an InputError, and changes nothing, if the change is not valid.
  void apply(const std::string& name, const RuleChange& change);
};

}  // namespace blomers::alerts
