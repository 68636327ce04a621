// A series with prefix sums, so that the mean of any range takes constant time, even with gaps.
#pragma once

#include <span>
#include <vector>

#include "core/units.hpp"

namespace blomers::forecast {

/// An `origin` is a count of slots: a method that takes one reads nothing from that slot on.
class IndexedSeries {
 public:
  /// NaN is a gap.
  IndexedSeries(std::span<const float> slots, Seconds step);

  int size() const { return static_cast<int>(ranks_.size()) - 1; }
  /// In slots; 0 if slots do not divide it.
  int day() const { return day_; }

  /// Of the slots from `begin` up to `end`. NaN unless half of them are known.
  double mean(int begin, int end) const;

  /// The last `count` known values, or as many as there are.
  std::span<const double> latest(int origin, int count) const;
  /// The mean of `count` known values, before the last `skip`. NaN if there is none.
  double latest_mean(int origin, int count, int skip = 0) const;

 private:
  int day_ = 0;
  std::vector<double> values_;  ///< without the gaps
  std::vector<double> sums_;    ///< of the values before each
  std::vector<int> ranks_;      ///< for each origin, the number of values before it
};

}  // namespace blomers::forecast
