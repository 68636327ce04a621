// The two kinds of time: stamps in UTC, and instants for measuring intervals.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "core/units.hpp"

namespace blomers {

/// A moment in UTC. It can step either way, so never measure an interval with it.
using Timestamp = std::chrono::time_point<std::chrono::system_clock, Seconds>;

/// A moment on the monotonic clock.
using Instant = std::chrono::time_point<std::chrono::steady_clock, Seconds>;

constexpr double unix_seconds(Timestamp time) {
  return time.time_since_epoch().count();
}
constexpr Timestamp from_unix_seconds(double seconds) {
  return Timestamp{Seconds{seconds}};
}

/// Time is handed in, so that tests and simulations set it.
class Clock {
 public:
  virtual ~Clock() = default;
  virtual Timestamp utc() const = 0;
  virtual Instant monotonic() const = 0;
};

/// The machine's own clocks.
const Clock& system_clock();

/// A clock that moves only when it is told to. Not thread-safe.
class ManualClock final : public Clock {
 public:
  explicit ManualClock(Timestamp start = from_unix_seconds(1'800'000'000)) : utc_(start) {}

  Timestamp utc() const override { return utc_; }
  Instant monotonic() const override { return monotonic_; }

  void advance(Seconds span) {
    utc_ += span;
    monotonic_ += span;
  }
  /// Moves UTC alone, as an administrator or a suspend does.
  void step(Seconds span) { utc_ += span; }

 private:
  Timestamp utc_;
  Instant monotonic_;
};

/// Reads ISO 8601: "2027-01-31T18:00:00Z", "2027-01-31 19:00+01:00" or a date alone. Without a zone
/// it is the machine's local time. Throws an InputError with the cause.
Timestamp parse_timestamp(std::string_view text);

/// "2027-01-31T18:00:00Z", with milliseconds if there are any.
std::string format_timestamp(Timestamp time);

/// "2027-01-31 19:00:00" in the machine's zone, for people.
std::string format_local_time(Timestamp time);

}  // namespace blomers
