// The rules for alerts, their defaults, and how the scheduler's settings change them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/settings/keys.hpp"
#include "scheduler/alerts/detection/alert.hpp"
#include "scheduler/alerts/detection/readings.hpp"
#include "wire/net/endpoint.hpp"

namespace blomers::alerts {

constexpr std::string_view node_down_rule = "node-silent";
constexpr std::string_view filling_rule = "disk-filling";
constexpr std::string_view deadline_rule = "deadline-at-risk";
constexpr std::string_view stuck_rule = "tasks-stuck";
constexpr std::string_view gpu_failed_rule = "gpu-failed";
constexpr std::string_view anomaly_rule = "anomaly";

struct Threshold {
  std::string name;
  Metric metric = Metric::cpu_used;
  bool above = true;
  double limit = 0;
  double clear = 0;  ///< the value must come back past this
  Seconds hold{120};
  Severity severity = Severity::warning;
  std::string nodes = "*";  ///< a shell pattern
};

/// A `hold` is how long a condition must last to count, and how long it must be gone to be over.
struct Rules {
  std::vector<Threshold> thresholds{
      {"disk-full", Metric::storage_used, true, 0.95, 0.93, Seconds{60}, Severity::critical},
      {"memory-low", Metric::memory_used, true, 0.95, 0.90, Seconds{300}},
      {"gpu-hot", Metric::gpu_temperature, true, 90, 85, Seconds{300}}};
  Seconds down_hold{30};
  Seconds deadline_hold{60};
  Seconds disk_horizon{6 * 3600};  ///< a disk that will be full within this is filling
  Seconds disk_window{3600};       ///< over which its trend is taken
  double anomaly_margin = 1.2;     ///< by which a distance must pass the recent maximum
  Seconds group_wait{15};          ///< for related violations, before an alert is raised
  std::vector<std::string> disabled;

  std::vector<std::string_view> names() const;
  bool is_enabled(std::string_view rule) const;
};

struct Settings {
  Rules rules;
  Seconds interval{5};
  std::vector<std::string> webhooks;  ///< URLs, which may hold secrets
  std::vector<wire::Endpoint> trap_sinks;
  std::string trap_community = "public";
};

/// The keys under [alerts], to be read after the thresholds. `target` must outlive them.
std::vector<settings::Key> keys_of(Settings& target);

/// Adds the rule of a [[threshold]] table, in place of any of the same name. Throws an InputError.
void add_threshold(Rules& rules, const settings::Section& section);

}  // namespace blomers::alerts
