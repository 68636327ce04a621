// Traces of load, generated or recorded, and what a sampling policy sees when one is replayed.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/units.hpp"

namespace blomers::bench {

/// The used share at one point every `point_spacing`.
using Trace = std::vector<double>;
constexpr Seconds point_spacing{5};

/// Lengths are in points. A burst has one more point on its way up, and one on its way down.
struct BurstShape {
  double mean_gap = 35;
  int shortest = 2;
  int longest = 4;
  bool clustered = false;  ///< most gaps are short and a few are very long
  double base = 0.03;
  double noise = 0.02;
};

Trace generate_bursts(const BurstShape& shape, std::uint64_t seed, std::size_t points = 4000);

/// Takes a sample, and gives the time until the next.
using Policy = std::function<Seconds(double used)>;

/// The agent's own, at default settings.
Policy adaptive_policy();

struct Replay {
  int samples = 0;
  int spells = 0;  ///< above 80% for 10 s or more
  int seen = 0;    ///< those in which a sample fell
};

/// A sample shows its own point alone, with no hint of what came since the one before.
Replay replay(const Trace& trace, const Policy& policy, std::size_t first_point = 0);

}  // namespace blomers::bench
