#include "bench/forecast/cases/series.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "bench/forecast/cases/normal.hpp"

namespace blomers::bench {
namespace {

constexpr int points_a_day = 288;
constexpr Seconds spacing{300};
constexpr Timestamp a_monday = from_unix_seconds(1'799'020'800);

/// Someone comes at about nine on most weekdays, and leaves at about five.
void add_office_day(std::vector<double>& values, int day, Random& random) {
  const bool present = day % 7 < 5 && random.chance(0.95);
  const double from = 12 * (9 + 0.3 * normal(random));
  const double to = 12 * (17 + 0.5 * normal(random));
  const double level = 65 + 6 * normal(random);
  for (int at = 0; at < points_a_day; ++at)
    values.push_back(present && at >= from && at < to ? level + 10 * normal(random) : 3 + normal(random));
}

double next_point(LoadKind kind, int at, double& state, Random& random) {
  switch (kind) {
    case LoadKind::daily_wave:
      state = 0.9 * state + normal(random);
      return 45 + 25 * std::sin(2 * std::numbers::pi * at / points_a_day) + state + 4 * normal(random);
    case LoadKind::bursts:
      if (random.chance(state > 0 ? 0.25 : 0.02)) state = 1 - state;
      return 2 + 85 * state + normal(random);
    case LoadKind::level_shifts:
      if (random.chance(0.003)) state = 60 * random.unit();
      return 20 + state + 5 * normal(random);
    case LoadKind::wandering:
      state = 0.995 * state + 1.5 * normal(random);
      return 50 + state + normal(random);
    case LoadKind::filling:
      state = state > 70 ? 0 : state + 0.08 * random.unit();
      return 20 + state;
    default:
      return 30 + 8 * normal(random);
  }
}

/// Of the samples after `from`, up to `to`. NaN unless they reach over most of that time.
double mean_between(std::span<const forecast::Sample> samples, Timestamp from, Timestamp to) {
  const auto first = std::ranges::upper_bound(samples, from, {}, &forecast::Sample::time);
  const auto last = std::ranges::upper_bound(samples, to, {}, &forecast::Sample::time);
  if (first == last || (last - 1)->time - first->time + 2 * spacing < 0.75 * (to - from)) return NAN;
  double sum = 0;
  for (auto sample = first; sample != last; ++sample) sum += sample->value;
  return sum / static_cast<double>(last - first);
}

}  // namespace

std::span<const NamedKind> load_kinds() {
  static constexpr std::array<NamedKind, 8> kinds{
      {{"office hours", LoadKind::office},
       {"office hours, uneven with gaps", LoadKind::uneven_office},
       {"daily wave", LoadKind::daily_wave},
       {"bursts", LoadKind::bursts},
       {"level shifts", LoadKind::level_shifts},
       {"wandering", LoadKind::wandering},
       {"noise", LoadKind::noise},
       {"a disk that fills", LoadKind::filling}}};
  return kinds;
}

std::vector<forecast::Sample> generate_load(LoadKind kind, std::uint64_t seed, int days) {
  Random random(seed);
  const bool uneven = kind == LoadKind::uneven_office;
  std::vector<double> values;
  double state = 0;
  for (int day = 0; day < days; ++day) {
    if (uneven || kind == LoadKind::office) add_office_day(values, day, random);
    while (std::ssize(values) < (day + 1) * points_a_day)
      values.push_back(next_point(kind, static_cast<int>(values.size()), state, random));
  }
  std::vector<forecast::Sample> samples;
  double at = 0;
  while (at < static_cast<double>(values.size())) {
    samples.push_back(
        {a_monday + (at + 1) * spacing, std::clamp(values[static_cast<std::size_t>(at)], 0.0, 100.0)});
    if (uneven && random.chance(0.002)) at += 100 * random.unit();
    at += uneven ? 0.2 + 1.6 * random.unit() : 1;
  }
  return samples;
}

ForecastScore score_forecasts(std::span<const forecast::Sample> samples, Seconds horizon, Seconds warm_up,
                              int stride) {
  double error = 0;
  double plain_error = 0;
  int covered = 0;
  int count = 0;
  for (std::size_t at = 0; at < samples.size(); at += stride) {
    const Timestamp now = samples[at].time;
    const double last = mean_between(samples, now - horizon, now);
    const double outcome = mean_between(samples, now, now + horizon);
    if (now < samples.front().time + warm_up || std::isnan(last + outcome)) continue;
    const forecast::Forecast made =
        *forecast::forecaster_of(samples.first(at + 1), horizon).over(now, now + horizon);
    error += std::abs(outcome - made.mean);
    plain_error += std::abs(outcome - last);
    covered += made.low <= outcome && outcome <= made.high ? 1 : 0;
    ++count;
  }
  return {error / plain_error, static_cast<double>(covered) / count, count};
}

}  // namespace blomers::bench
