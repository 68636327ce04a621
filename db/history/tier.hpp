// The history's retention tiers, and the aggregate that is stored for each period.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "core/clock.hpp"

namespace blomers::history {

struct Tier {
  Seconds step;  ///< zero for raw samples
  Seconds keep;  ///< unless the whole history is kept for less
};

/// Finest first. Stored blocks name their tier by its place here.
inline constexpr std::array<Tier, 4> tiers{{{Seconds{0}, std::chrono::hours{6}},
                                            {std::chrono::minutes{1}, std::chrono::days{7}},
                                            {std::chrono::minutes{10}, std::chrono::days{60}},
                                            {std::chrono::hours{1}, std::chrono::years{100}}}};

/// The start of the period of length `step` that holds `time`.
inline Timestamp period_start(Timestamp time, Seconds step) {
  return step > Seconds{0} ? Timestamp{step * std::floor(time.time_since_epoch() / step)} : time;
}

/// Samples of one series, merged. Aggregates merge in any order to the same result.
struct Aggregate {
  std::int64_t count = 0;
  Seconds weight{};
  double mean = 0;  ///< weighted by time
  double minimum = 0;
  double maximum = 0;

  static Aggregate of(double value, Seconds weight) { return {1, weight, value, value, value}; }

  void add(const Aggregate& other) {
    minimum = count == 0 ? other.minimum : std::min(minimum, other.minimum);
    maximum = count == 0 ? other.maximum : std::max(maximum, other.maximum);
    count += other.count;
    weight += other.weight;
    mean += (other.mean - mean) * (other.weight / weight);
  }
};

}  // namespace blomers::history
