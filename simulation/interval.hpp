// Means and ratios with 95% intervals, by the percentile bootstrap.
#pragma once

#include <span>

namespace blomers::simulation {

struct Interval {
  double value = 0;
  double low = 0;
  double high = 0;
};

/// The sum of `above` over the sum of `below`, which are paired: each pair is one independent draw,
/// such as a seed or a week. The same numbers give the same interval. 0 over 0 is 1.
Interval ratio_of_sums(std::span<const double> above, std::span<const double> below);

}  // namespace blomers::simulation
