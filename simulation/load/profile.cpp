#include "simulation/load/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers::load {
namespace {

constexpr std::array<std::string_view, 5> pattern_names{"steady", "square", "ramp", "triangle", "sine"};

double share_at_phase(Pattern pattern, double phase) {
  switch (pattern) {
    case Pattern::square:
      return phase < 0.5 ? 1 : 0;
    case Pattern::ramp:
      return phase;
    case Pattern::triangle:
      return 1 - std::abs(2 * phase - 1);
    case Pattern::sine:
      return (1 - std::cos(2 * std::numbers::pi * phase)) / 2;
    case Pattern::steady:
      break;
  }
  return 1;
}

}  // namespace

Pattern parse_pattern(std::string_view name) {
  const std::string spelling = to_lower(trim(name));
  const auto* const found = std::ranges::find(pattern_names, spelling);
  if (found != pattern_names.end()) return static_cast<Pattern>(found - pattern_names.begin());
  throw InputError(fmt::format("{} is not a pattern: choose from {}{}", in_quotes(name),
                               fmt::join(pattern_names, ", "), did_you_mean(spelling, pattern_names)));
}

Profile pattern_profile(Pattern pattern, Seconds period) {
  return [pattern, period](Seconds time) { return share_at_phase(pattern, std::fmod(time / period, 1.0)); };
}

Seconds trace_length(const std::vector<TracePoint>& points) {
  return 2 * points.back().time - points[points.size() - 2].time;
}

Profile trace_profile(std::vector<TracePoint> points) {
  const Seconds length = trace_length(points);
  return [points = std::move(points), length](Seconds time) {
    const Seconds within{std::fmod(time.count(), length.count())};
    return std::prev(std::ranges::upper_bound(points, within, {}, &TracePoint::time))->share;
  };
}

}  // namespace blomers::load
