// Violations of rules, the alerts that group them, and the silences that mute alerts.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/clock.hpp"
#include "scheduler/alerts/rules/severity.hpp"

namespace blomers::alerts {

enum class Kind { node, job, site };
constexpr std::array<std::string_view, 3> kind_names{"node", "job", "site"};

constexpr std::string_view name_of(Kind kind) {
  return kind_names[static_cast<std::size_t>(kind)];
}

struct Subject {
  Kind kind = Kind::node;
  std::string name;
  std::string id;  ///< of a node or a job, whose name may change or be shared

  friend auto operator<=>(const Subject&, const Subject&) = default;
};

/// Stays with a violation from its start to its end. It is not stored.
using ViolationId = std::int64_t;

/// One rule that one node, one of its items or one job violates.
struct Violation {
  Subject subject;
  std::string site;  ///< a node's location
  Severity severity = Severity::warning;
  std::string message;
  std::vector<std::string> causes;  ///< violations that share one of these keys are one fault
  std::vector<std::string> alike;   ///< and so are several that share one of these, and begin together
  std::string rule;
  std::string item;
  std::string condition;  ///< what was violated, so that a change of the rule is not taken for a recovery
  ViolationId id = 0;
  bool silenced = false;
  std::optional<Severity> sent;  ///< the worst that people have been told of

  friend bool operator==(const Violation&, const Violation&) = default;
};

/// The subject of an alert that groups several: the location, or else "(nodes)" or "(jobs)".
std::string group_of(const Violation& violation);

/// The violations that hold now. One that has left them is over, unless it is among those `closed`.
struct Evaluation {
  std::vector<const Violation*> violations;
  std::map<ViolationId, std::string> closed;  ///< why each is no longer watched
};

/// One fault. Its rule, severity, item and message are those of its worst violation.
struct Alert {
  std::int64_t id = 0;
  std::string rule;
  Severity severity = Severity::warning;
  Subject subject;  ///< the location, if several nodes have that violation
  std::string item;
  std::string message;
  std::vector<std::string> also;  ///< the other violations
  Timestamp since;
  std::optional<Timestamp> ended;
  std::string close_reason;  ///< why it has ended though the fault may not be over; empty if that is
  bool silenced = false;
  std::vector<Violation> violations;  ///< the worst first; once it has ended, the last few that held
  std::optional<Severity> notified;   ///< the worst that has been sent

  /// "firing", "resolved" or "closed".
  std::string_view state() const;

  friend bool operator==(const Alert&, const Alert&) = default;
};

struct NodeAlerts {
  const Violation* worst = nullptr;  ///< silenced only if all are
  std::int64_t alert = 0;            ///< the ID of the one that has it
  int violations = 0;
};

/// By node ID. It points into the alerts.
std::unordered_map<std::string_view, NodeAlerts> by_node(const std::vector<const Alert*>& alerts);

/// How many of an alert's violations are spelt out.
constexpr std::size_t most_listed_violations = 21;

struct Silence {
  std::int64_t id = 0;
  std::string subject = "*";  ///< a shell pattern for a node, a job or a location
  std::string rule = "*";     ///< and for a rule
  Timestamp until;
  std::string by;
  std::string reason;

  bool covers(const Violation& violation) const;
};

/// "critical: n1 is down", "resolved after 5m: n1 is down", or "closed after 5m (REASON): n1 is down".
std::string headline(const Alert& alert);

}  // namespace blomers::alerts
