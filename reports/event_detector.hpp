// Finds the events in one subagent's successive reports.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "reports/event.hpp"
#include "reports/report.hpp"
#include "reports/top_events.hpp"

namespace blomers::reports {

class EventDetector {
 public:
  /// Hysteresis: a value recovers only below this fraction of its threshold.
  static constexpr double recovery = 0.95;

  /// The events, without their node, since the previous report that was ok. What the first report holds
  /// has not "appeared", but it can exceed the threshold.
  std::vector<Event> find(const Report& report, std::optional<double> threshold);

 private:
  struct Level {
    std::string_view item;
    Share used;
  };

  void gather(const Report& report);
  void find_arrivals(const Report& report, std::vector<Event>& events);
  void find_crossings(const Report& report, double threshold, std::vector<Event>& events);
  void find_system_events(const Report& report, const System& system, std::vector<Event>& events);

  std::vector<Level> levels_;  ///< of the current report
  std::optional<std::vector<std::string>> items_;
  std::set<std::string, std::less<>> exceeded_;
  std::optional<Seconds> uptime_;
  Timestamp uptime_read_;
  Count oom_kills_;
  TopDetector top_;
};

}  // namespace blomers::reports
