// Draws from the distributions that the generators use.
#pragma once

#include <cmath>
#include <numbers>

#include "core/random.hpp"

namespace blomers::simulation {

inline double uniform(Random& random, double low, double high) {
  return low + (high - low) * random.unit();
}

inline double log_uniform(Random& random, double low, double high) {
  return low * std::pow(high / low, random.unit());
}

inline double exponential(Random& random, double mean) {
  return -mean * std::log(1 - random.unit());
}

/// Box and Muller's method.
inline double normal(Random& random, double deviation) {
  const double radius = std::sqrt(exponential(random, 2));
  return deviation * radius * std::cos(2 * std::numbers::pi * random.unit());
}

}  // namespace blomers::simulation
