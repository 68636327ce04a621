// Draws from the standard normal distribution.
#pragma once

#include <cmath>
#include <numbers>

#include "core/random.hpp"

namespace blomers::bench {

inline double normal(Random& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.unit()));
  return radius * std::cos(2 * std::numbers::pi * random.unit());
}

}  // namespace blomers::bench
