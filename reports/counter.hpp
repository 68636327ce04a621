// Turns the readings of a counter into rates that have no false spike and are never negative.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "core/clock.hpp"

namespace blomers {

class Counter {
 public:
  /// `unknown` is for the kernel's counters, which some drivers keep in 32 bits.
  enum class Width { bits32, bits64, unknown };

  static constexpr double no_ceiling = std::numeric_limits<double>::infinity();

  /// The growth per second since the last reading. There is none for a first reading, after a reset, or
  /// above `ceiling`, the most that is possible (such as a link's speed). A small step back gives 0.
  /// A fall is a wrap only if the growth that it implies is consistent with the last rate.
  std::optional<double> rate(std::uint64_t value, Instant now, Width width = Width::unknown,
                             double ceiling = no_ceiling);

  /// Discards earlier readings, after a reboot or when this is now another counter.
  void reset() { *this = {}; }

 private:
  struct Reading {
    std::uint64_t value = 0;
    Instant time;
  };

  std::optional<double> rate_after_fall(Reading from, Reading to, Width width);

  std::optional<Reading> last_;
  std::optional<Reading> before_fall_;  ///< kept for one reading, in case the fall was a glitch
  std::optional<double> last_rate_;
};

}  // namespace blomers
