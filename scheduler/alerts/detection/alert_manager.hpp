// Groups violations into alerts, so that one fault makes one, and decides when to notify.
#pragma once

#include <deque>
#include <map>
#include <span>
#include <vector>

#include "scheduler/alerts/detection/rules.hpp"

namespace blomers::alerts {

/// An alert that has opened, ended, or changed in a way that should outlast a restart.
struct Change {
  Alert alert;
  bool notify = false;  ///< it began, grew worse or ended, and is not silenced
};

class AlertManager {
 public:
  static constexpr std::size_t kept_resolved = 200;

  /// `stored` are the alerts from before a restart, oldest first. Those that were firing stay so until the
  /// rules have had time to find their violations again.
  AlertManager(const Clock& clock, std::vector<Alert> stored);

  /// `violations` are all that hold now, as the evaluator gives them.
  std::vector<Change> update(std::span<const Violation> violations, std::span<const Silence> silences,
                             const Rules& rules);

  /// Those that fire, the worst first, and then the latest that were resolved.
  std::vector<Alert> alerts() const;

 private:
  struct Finding {
    const Violation* violation;
    bool silenced;

    /// Lower is worse.
    auto rank() const { return std::pair(silenced, violation->severity == Severity::warning); }
  };
  /// Each member's worst comes first.
  using Findings = std::map<Member, std::vector<Finding>>;

  struct Open {
    Alert alert;
    std::string site;
    std::optional<Instant> opened;  ///< none if it was restored
  };

  void gather_new(const Findings& findings, const Rules& rules);
  bool join_recent(const Violation& violation);
  static void describe(Alert& alert, const Findings& findings);

  const Clock& clock_;
  Instant started_;
  std::int64_t last_id_ = 0;
  std::vector<Open> open_;
  std::deque<Alert> resolved_;
  std::map<Member, Instant> waiting_;  ///< have violations, and no alert yet
};

}  // namespace blomers::alerts
