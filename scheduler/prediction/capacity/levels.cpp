#include "scheduler/prediction/capacity/levels.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace blomers::prediction {
namespace {

/// With less, a forecast has not seen a whole daily cycle.
constexpr Seconds least_known = std::chrono::hours{24};
/// The share of a node by which its load must vary to matter to a plan.
constexpr double least_variation = 0.1;

/// The second highest of the last seven days, each by the highest of three slots around this time of day.
/// So a single burst is ignored.
double usual_peak(const forecast::Forecaster& shares, Timestamp time) {
  const std::vector<float>& slots = shares.slots();
  const std::int64_t day = std::llround(std::chrono::days{1} / shares.step());
  const auto ahead = static_cast<std::int64_t>(std::floor((time - shares.end()) / shares.step()));
  std::int64_t slot = std::ssize(slots) + (ahead % day + day) % day;
  std::array<float, 7> peaks{};
  for (float& peak : peaks) {
    slot -= day;
    for (std::int64_t near = std::max<std::int64_t>(slot - 1, 0);
         near <= std::min(slot + 1, std::ssize(slots) - 1); ++near)
      peak = std::fmax(peak, slots[near]);
  }
  std::ranges::sort(peaks, std::greater{});
  return peaks[1];
}

}  // namespace

std::vector<Level> levels_of(const forecast::Forecaster& shares, Timestamp now, double caution,
                             double total) {
  float lowest = 1;
  float highest = 0;
  for (const float share : shares.slots()) {
    lowest = std::fmin(lowest, share);
    highest = std::fmax(highest, share);
  }
  if (highest - lowest < least_variation || shares.known() < least_known) return {};
  std::vector<Level> levels = forecast_levels(shares, now, {.caution = caution, .grain = least_variation});
  for (Level& level : levels) level.busy *= total;
  return levels;
}

std::vector<Level> core_levels(const forecast::Forecaster& shares, Timestamp now, double caution, int cores,
                               double ceiling) {
  if (ceiling >= 1) return levels_of(shares, now, caution, cores);
  if (shares.known() < least_known) return {};
  const ForecastOptions options{.caution = caution};
  std::vector<Level> levels;
  Timestamp from{std::floor(now.time_since_epoch() / options.period) * options.period};
  for (const Level& level : forecast_levels(shares, now, options)) {
    for (; from + options.period / 2 < level.until; from += options.period) {
      const double busy = std::max(level.busy, usual_peak(shares, from + options.period / 2));
      levels.push_back({from + options.period, busy > 0 ? (busy + headroom) * cores : 0});
    }
  }
  return levels;
}

}  // namespace blomers::prediction
