// Events of the kind `top`, which say who was using a node at a past time.
//
// One is raised when the leading processes change, and describes the node from the start of its sample
// until the next one's.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "reports/event.hpp"

namespace blomers::reports {

/// The events that describe a time lie between this long before it and this long after it.
inline constexpr Seconds top_lookback = std::chrono::minutes{75};
inline constexpr Seconds top_lookahead = std::chrono::minutes{15};

/// Of the `top` events that describe some of the time from `from` to `to`, the one with the most use of
/// processors. Null if there is none. `events` are oldest first.
const Event* busiest_between(std::span<const Event> events, Timestamp from, Timestamp to);

/// The first `each` by processor time, by memory and by I/O, in order of processor time. One that uses
/// fewer than `least_cores` does not lead by processor time.
std::vector<Consumer> leaders(std::vector<Consumer> consumers, std::size_t each, double least_cores = 0);

/// The memory of the program or job that has the most.
Bytes largest_memory(const Processes& processes);

/// Decides which reports of processes are worth an event. A token bucket allows one a minute in the long
/// run, and keeps some tokens for large changes.
class TopDetector {
 public:
  /// The event, without its node, if the leaders have changed or the last one is an hour old.
  std::optional<Event> find(const Processes& processes, Timestamp now);

 private:
  static constexpr double bucket_size = 20;

  std::optional<Event> last_;
  Timestamp refilled_;
  double tokens_ = bucket_size;
};

}  // namespace blomers::reports
