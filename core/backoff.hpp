// Exponential back-off: the growing delays between retries.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/units.hpp"

namespace blomers {

struct Backoff {
  Seconds first;
  Seconds longest;
  double factor = 2;

  /// The delay that follows `previous`, which is zero before the first retry.
  Seconds after(Seconds previous) const { return std::min(std::max(previous * factor, first), longest); }

  /// The delay before the retry with this number, counted from 0.
  Seconds before_retry(int number) const { return std::min(first * std::pow(factor, number), longest); }
};

}  // namespace blomers
