// How a load varies over time, as a share of its stated level.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "core/units.hpp"

namespace blomers::load {

/// From 0 to 1, at a time since the start.
using Profile = std::function<double(Seconds)>;

enum class Pattern { steady, square, ramp, triangle, sine };

/// Ignores letter case. Throws an InputError that lists the names.
Pattern parse_pattern(std::string_view name);

/// A square wave starts at its top, and the other waves at 0.
Profile pattern_profile(Pattern pattern, Seconds period);

struct TracePoint {
  Seconds time{0};  ///< the first is 0
  double share = 0;
};

/// The last point holds for as long as the one before it. There must be two points at least.
Seconds trace_length(const std::vector<TracePoint>& points);

/// Each point holds until the next, and the whole repeats.
Profile trace_profile(std::vector<TracePoint> points);

}  // namespace blomers::load
