#include "scheduler/alerts/detection/anomaly_detector.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace blomers::alerts {
namespace {

constexpr Seconds period{300};
constexpr int periods_an_hour = 12;
constexpr int periods_a_day = 24 * periods_an_hour;
constexpr int periods_a_week = 7 * periods_a_day;
constexpr std::size_t features_each = 3;

constexpr double state_version = 1;

/// For each metric of `Activity`. A change of a few times this is never worth an alert.
constexpr std::array<double, 4> metric_floors{0.001, 0.01, 0.1, 0.1};

/// Traffic varies by factors, and below 100 kB/s it is noise.
double on_scale(std::size_t metric, double value) {
  constexpr std::size_t first_rate = 2;
  return metric >= first_rate ? std::log10(1 + std::max(value, 0.0) / 1e5) : value;
}

}  // namespace

void AnomalyDetector::start(std::vector<Track> tracks) {
  *this = {};
  tracks_ = std::move(tracks);
  std::vector<double> floors;
  for (const Track& track : tracks_)
    floors.insert(floors.end(), features_each, metric_floors.at(track.metric));
  normal_.emplace(std::move(floors), periods_a_week);
}

std::vector<double> AnomalyDetector::state() const {
  std::vector<double> numbers{state_version, recent_maximum_, static_cast<double>(tracks_.size())};
  for (const Track& track : tracks_)
    numbers.insert(numbers.end(),
                   {static_cast<double>(track.metric), track.level, track.hourly_mean, track.hourly_spread});
  if (normal_) normal_->save(numbers);
  return numbers;
}

bool AnomalyDetector::restore(std::span<const double> state) {
  constexpr std::size_t header = 3;
  constexpr std::size_t numbers_each = 4;
  const auto is_finite = [](double number) { return std::isfinite(number); };
  if (state.size() < header || state[0] != state_version || !std::ranges::all_of(state, is_finite))
    return false;
  std::span<const double> rest = state.subspan(header);
  std::vector<Track> tracks;
  for (; static_cast<double>(tracks.size()) < state[2]; rest = rest.subspan(numbers_each)) {
    if (rest.size() < numbers_each || rest[0] < 0 || rest[0] >= double{metric_floors.size()}) return false;
    tracks.push_back({static_cast<std::size_t>(rest[0]), 0, 0, rest[1], rest[2], rest[3]});
  }
  AnomalyDetector restored;
  restored.start(std::move(tracks));
  if (restored.tracks_.empty() || !restored.normal_ || !restored.normal_->restore(rest)) return false;
  restored.recent_maximum_ = state[1];
  *this = std::move(restored);
  return true;
}

std::vector<double> AnomalyDetector::take_features() {
  std::vector<double> features;
  for (Track& track : tracks_) {
    if (track.count > 0) track.level = std::exchange(track.sum, 0) / std::exchange(track.count, 0);
    track.hourly_mean += (track.level - track.hourly_mean) / periods_an_hour;
    track.hourly_spread +=
        (std::abs(track.level - track.hourly_mean) - track.hourly_spread) / periods_an_hour;
    features.insert(features.end(), {track.level, track.hourly_mean, track.hourly_spread});
  }
  return features;
}

std::optional<Judgement> AnomalyDetector::add(const Activity& activity, Instant now, double margin) {
  // A metric that was never seen before starts the learning afresh.
  const auto is_measured = [](const std::optional<double>& value) { return value.has_value(); };
  if (std::ranges::count_if(activity, is_measured) > std::ssize(tracks_)) {
    std::vector<Track> tracks;
    for (std::size_t metric = 0; metric < activity.size(); ++metric) {
      const double level = on_scale(metric, activity[metric].value_or(0));
      if (activity[metric]) tracks.push_back({.metric = metric, .level = level, .hourly_mean = level});
    }
    start(std::move(tracks));
  }
  if (!normal_ || std::ranges::none_of(activity, is_measured)) return std::nullopt;
  for (Track& track : tracks_) {
    const std::optional<double> value = activity.at(track.metric);
    if (!value) continue;
    track.sum += on_scale(track.metric, *value);
    ++track.count;
  }
  // After a restart, one reading must not be judged as if it were the mean of a period.
  if (!period_end_ && normal_->samples() > 0) period_end_ = now + period;
  if (now < period_end_) return std::nullopt;
  period_end_ = now + period;

  const std::vector<double> features = take_features();
  Judgement found{.distance = normal_->distance(features),
                  .limit = std::max(normal_->rare_distance(), margin * recent_maximum_)};
  std::size_t furthest = 0;
  for (std::size_t at = 1; at < features.size(); ++at) {
    if (normal_->distance_of(at, features[at]) > normal_->distance_of(furthest, features[furthest]))
      furthest = at;
  }
  found.furthest = tracks_[furthest / features_each].metric;
  found.unusual = normal_->samples() >= periods_a_day && found.distance > found.limit;

  // Real load has heavier tails than a Gaussian, so the limit follows the distances that do occur. One
  // outlier may at most double it.
  recent_maximum_ *= std::exp2(-1.0 / periods_a_week);
  if (normal_->samples() >= periods_a_day / 4)
    recent_maximum_ =
        std::clamp(found.distance, recent_maximum_, 2 * std::max(normal_->rare_distance(), recent_maximum_));
  normal_->learn(features);
  return found;
}

}  // namespace blomers::alerts
