#include "reports/forecast/indexed_series.hpp"

#include <algorithm>
#include <cmath>

namespace blomers::forecast {

IndexedSeries::IndexedSeries(std::span<const float> slots, Seconds step) : sums_{0}, ranks_{0} {
  const double per_day = std::chrono::days{1} / step;
  if (per_day < 1e6 && std::abs(per_day - std::round(per_day)) < 1e-6)
    day_ = static_cast<int>(std::lround(per_day));
  values_.reserve(slots.size());
  sums_.reserve(slots.size() + 1);
  ranks_.reserve(slots.size() + 1);
  for (const float slot : slots) {
    if (!std::isnan(slot)) {
      values_.push_back(slot);
      sums_.push_back(sums_.back() + slot);
    }
    ranks_.push_back(static_cast<int>(values_.size()));
  }
}

double IndexedSeries::mean(int begin, int end) const {
  if (begin < 0) return NAN;
  const int first = ranks_[begin];
  const int last = ranks_[end];
  return 2 * (last - first) < end - begin ? NAN : (sums_[last] - sums_[first]) / (last - first);
}

std::span<const double> IndexedSeries::latest(int origin, int count) const {
  return std::span(values_).first(ranks_[origin]).last(std::min(count, ranks_[origin]));
}

double IndexedSeries::latest_mean(int origin, int count, int skip) const {
  const int last = ranks_[origin] - skip;
  const int first = std::max(0, last - count);
  return last <= 0 ? NAN : (sums_[last] - sums_[first]) / (last - first);
}

}  // namespace blomers::forecast
