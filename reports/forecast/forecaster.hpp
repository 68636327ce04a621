// Forecasts the mean of one series over any coming period, with a 90% interval.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "core/clock.hpp"

namespace blomers::forecast {

struct Forecast {
  Timestamp from;
  Timestamp to;
  double mean = 0;
  double low = 0;  ///< nine outcomes in ten fall between `low` and `high`
  double high = 0;
};

/// The values that a series can take.
struct Range {
  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();
};

/// Its whole state is the series' mean in each of the latest slots of time: four bytes a slot, for three
/// weeks and a day, or `max_slots`. Adding a sample costs next to nothing. A forecast tries the
/// predictors on those slots to see which to trust, so ask for one only when it is needed.
class Forecaster {
 public:
  static constexpr std::size_t max_slots = 6400;

  /// `step` is the length of a slot, and should divide a day. One slot ends at `anchor`.
  explicit Forecaster(Seconds step = Seconds{300}, Range range = {}, Timestamp anchor = {});

  /// The series had this mean from `from` to `to`. Time that no sample covers is a gap. A sample
  /// that is not finite is ignored; one from before the latest slot erases what came after it.
  void add(Timestamp from, Timestamp to, double value);

  /// Nothing until there is a sample. The period is rounded to slots that come after the samples.
  std::optional<Forecast> over(Timestamp from, Timestamp to) const;

  /// `count` periods of this `length`, end to end, for far less than `count` calls of `over`.
  std::vector<Forecast> profile(Timestamp from, Seconds length, int count) const;

  Seconds step() const { return step_; }
  /// Oldest first; NaN for a gap. Adding them to a new forecaster restores this one.
  const std::vector<float>& slots() const { return slots_; }
  /// Of the last slot.
  Timestamp end() const { return anchor_ + static_cast<double>(end_) * step_; }
  /// The time that the slots cover, without the gaps.
  Seconds known() const;

 private:
  void open(std::int64_t slot);

  Seconds step_;
  Range range_;
  Timestamp anchor_;
  std::size_t capacity_;
  std::vector<float> slots_;
  std::int64_t end_ = 0;  ///< the number of the slot after the last, counted from the anchor
  double covered_ = 0;    ///< the share of the last slot that has samples
  double sum_ = 0;        ///< of those samples, each times its share
};

}  // namespace blomers::forecast
