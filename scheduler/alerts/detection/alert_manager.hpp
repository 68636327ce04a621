// Groups violations into alerts, so that one fault makes one, and decides when to notify.
#pragma once

#include <deque>
#include <list>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "scheduler/alerts/detection/alert.hpp"

namespace blomers::alerts {

/// An alert that has opened, ended, or changed in a way that should outlast a restart.
struct Change {
  Alert alert;
  bool notify = false;  ///< it began, grew or ended, and is not silenced
};

/// Grouping never hides a violation: an alert that gains one is sent again.
class AlertManager {
 public:
  static constexpr std::size_t kept_ended = 200;

  /// `stored` are the alerts from before a restart, oldest first. The evaluator must have restored the
  /// violations of those that fire.
  AlertManager(const Clock& clock, std::vector<Alert> stored);

  /// A new violation waits for `group_wait`, for others of the same fault.
  std::vector<Change> update(const Evaluation& evaluation, std::span<const Silence> silences,
                             Seconds group_wait);

  /// The worst first, and silenced ones last. Valid until the next update.
  std::vector<const Alert*> firing() const;
  /// The latest first.
  const std::deque<Alert>& ended() const { return ended_; }

 private:
  struct Open {
    Alert alert;
    Instant opened;
    Instant last_sent;
    std::string alike;     ///< the key by which several violations opened it together, if they did
    bool changed = false;  ///< in this update
  };
  using Current = std::unordered_map<ViolationId, const Violation*>;
  class Grouping;

  static void follow(Open& open, const Current& current, const Evaluation& evaluation);
  bool is_due(const Open& open, Seconds group_wait) const;

  const Clock& clock_;
  std::int64_t last_id_ = 0;
  std::list<Open> open_;
  std::deque<Alert> ended_;
  std::map<ViolationId, Instant> waiting_;  ///< those that have no alert yet, and since when
};

}  // namespace blomers::alerts
