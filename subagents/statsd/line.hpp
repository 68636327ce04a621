// Parses one line of StatsD: "name:value|kind", then perhaps "|@rate" and "|#tags".
#pragma once

#include <optional>
#include <string_view>

#include "reports/values.hpp"

namespace blomers::subagents::statsd {

constexpr std::size_t longest_name = 200;
constexpr double largest_value = 1e18;
constexpr double lowest_sample_rate = 1e-6;

/// Its views are within the line.
struct Measurement {
  std::string_view name;  ///< UTF-8, with no space or control character
  reports::MetricKind kind = reports::MetricKind::counter;
  double value = 0;
  std::string_view member;  ///< of a set, in place of the value
  bool relative = false;    ///< a gauge's value with a sign is a change
  double weight = 1;        ///< how many measurements this one stands for
};

/// None if it is malformed or past a limit. Tags are ignored; histograms and distributions are timers.
std::optional<Measurement> parse_line(std::string_view line);

}  // namespace blomers::subagents::statsd
