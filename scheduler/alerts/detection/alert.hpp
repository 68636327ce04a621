// Violations of rules, the alerts that group them, and the silences that mute alerts.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/clock.hpp"

namespace blomers::alerts {

enum class Severity { warning, critical };
constexpr std::array<std::string_view, 2> severity_names{"warning", "critical"};

enum class Kind { node, job, site };
constexpr std::array<std::string_view, 3> kind_names{"node", "job", "site"};

constexpr std::string_view name_of(Severity severity) {
  return severity_names[static_cast<std::size_t>(severity)];
}
constexpr std::string_view name_of(Kind kind) {
  return kind_names[static_cast<std::size_t>(kind)];
}

struct Subject {
  Kind kind = Kind::node;
  std::string name;

  friend auto operator<=>(const Subject&, const Subject&) = default;
};

/// One rule that one node or job violates now.
struct Violation {
  std::string rule;
  Severity severity = Severity::warning;
  Subject subject;
  std::string site;  ///< a node's location
  std::string message;
};

/// The subject of an alert that groups several: the location, or else "(nodes)" or "(jobs)".
std::string group_of(const Violation& violation);

/// What one alert stands for. A node that is down is a separate fault from its earlier violations.
struct Member {
  Subject subject;
  bool down = false;

  friend auto operator<=>(const Member&, const Member&) = default;
};

/// One fault. Its rule, severity and message are those of its worst violation.
struct Alert {
  std::int64_t id = 0;
  std::string rule;
  Severity severity = Severity::warning;
  Subject subject;  ///< the location, if several nodes have that violation
  std::string message;
  std::vector<std::string> also;  ///< the other violations
  Timestamp since;
  std::optional<Timestamp> ended;
  bool silenced = false;
  std::set<Member> members;
  std::optional<Severity> notified;  ///< the worst that has been sent

  friend bool operator==(const Alert&, const Alert&) = default;
};

struct Silence {
  std::int64_t id = 0;
  std::string subject = "*";  ///< a shell pattern for a node, a job or a location
  std::string rule = "*";     ///< and for a rule
  Timestamp until;
  std::string by;
  std::string reason;

  bool covers(const Violation& violation) const;
};

/// "critical: n1 is down", or "resolved after 5m: n1 is down".
std::string headline(const Alert& alert);

}  // namespace blomers::alerts
