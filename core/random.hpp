// A seeded generator that gives the same numbers on every platform.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <utility>

namespace blomers {

/// SplitMix64. The standard's distributions differ between libraries, so the draws are defined here.
class Random {
 public:
  explicit constexpr Random(std::uint64_t seed) : state_(seed) {}

  constexpr std::uint64_t next() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  /// From 0 to `bound` - 1, for a `bound` from 1 to 2^32.
  template <class Integer>
  constexpr Integer below(Integer bound) {
    return static_cast<Integer>(((next() >> 32) * static_cast<std::uint64_t>(bound)) >> 32);
  }

  /// From `low` to `high`, both included.
  constexpr int between(int low, int high) { return low + below(high - low + 1); }

  /// From 0 up to, but not including, 1.
  constexpr double unit() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  constexpr bool chance(double probability) { return unit() < probability; }

  template <class Range>
  constexpr void shuffle(Range& range) {
    for (std::size_t n = std::size(range); n > 1; --n) std::swap(range[n - 1], range[below(n)]);
  }

  /// An independent generator, for another thread or part.
  constexpr Random fork() { return Random(next()); }

 private:
  std::uint64_t state_;
};

}  // namespace blomers
