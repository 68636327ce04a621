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

struct Watched {
  Metric metric;
  double floor;  ///< a change of a few times this is never worth an alert
};

constexpr std::array<Watched, 4> watched{{{Metric::cpu_used, 0.001},
                                          {Metric::memory_used, 0.01},
                                          {Metric::network_receive, 0.1},
                                          {Metric::network_transmit, 0.1}}};

/// Traffic varies by factors, and below 100 kB/s it is noise.
double on_scale(Metric metric, double value) {
  return name_of(metric).unit == Unit::rate ? std::log10(1 + value / 1e5) : value;
}

}  // namespace

void AnomalyDetector::start(const NodeReading& reading) {
  *this = {};
  std::vector<double> floors;
  for (const auto& [metric, floor] : watched) {
    if (!reading[metric]) continue;
    const double level = on_scale(metric, *reading[metric]);
    tracks_.push_back({.metric = metric, .level = level, .hourly_mean = level});
    floors.insert(floors.end(), features_each, floor);
  }
  normal_.emplace(std::move(floors), periods_a_week);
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

std::optional<Anomaly> AnomalyDetector::add(const NodeReading& reading, Instant now, double margin) {
  // A metric that was never seen before starts the learning afresh.
  if (std::ranges::count_if(watched, [&](const Watched& each) { return reading[each.metric].has_value(); }) >
      std::ssize(tracks_))
    start(reading);
  for (Track& track : tracks_) {
    if (!reading[track.metric]) continue;
    track.sum += on_scale(track.metric, *reading[track.metric]);
    ++track.count;
  }
  if (!normal_ || now < period_end_) return std::nullopt;
  period_end_ = now + period;

  const std::vector<double> features = take_features();
  Anomaly anomaly{normal_->distance(features), std::max(normal_->rare_distance(), margin * recent_maximum_)};
  std::size_t furthest = 0;
  for (std::size_t at = 1; at < features.size(); ++at) {
    if (normal_->distance_of(at, features[at]) > normal_->distance_of(furthest, features[furthest]))
      furthest = at;
  }
  anomaly.metric = tracks_[furthest / features_each].metric;
  const bool unusual = normal_->samples() >= periods_a_day && anomaly.distance > anomaly.limit;

  // Real load has heavier tails than a Gaussian, so the limit follows the distances that do occur. One
  // outlier may at most double it.
  recent_maximum_ *= std::exp2(-1.0 / periods_a_week);
  if (normal_->samples() >= periods_a_day / 4)
    recent_maximum_ = std::clamp(anomaly.distance, recent_maximum_,
                                 2 * std::max(normal_->rare_distance(), recent_maximum_));
  normal_->learn(features);
  return unusual ? std::optional(anomaly) : std::nullopt;
}

}  // namespace blomers::alerts
