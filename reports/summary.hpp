// Statistics of samples that each stand for a different length of time.
#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <span>

#include "core/units.hpp"

namespace blomers::reports {

struct WeightedValue {
  double value = 0;
  Seconds weight{};  ///< above zero
};

struct Summary {
  Seconds covered{};
  std::size_t count = 0;
  double mean = 0;
  double deviation = 0;
  double minimum = 0;
  double maximum = 0;
  double p95 = 0;  ///< the least value that was not exceeded for 95% of the time
};

/// Sorts `values`. Nothing if there are none.
std::optional<Summary> summarise(std::span<WeightedValue> values);

/// The summary of the latest stretch of one series.
class RecentWindow {
 public:
  static constexpr Seconds length{300};

  void add(WeightedValue sample);
  void clear() { *this = {}; }

  /// Sorting the window for every sample would be the dearest part of fast polling, so this may lag by
  /// a tenth of the time that the window holds, up to 5 s.
  const std::optional<Summary>& summary() const { return summary_; }

 private:
  std::deque<WeightedValue> samples_;
  Seconds held_{};
  Seconds unsummarised_{};
  std::optional<Summary> summary_;
};

}  // namespace blomers::reports
