#include "db/history/query.hpp"

#include <cmath>

namespace blomers::history {
namespace {

/// Weights are measured on the monotonic clock and stamps on UTC, which drift apart a little.
constexpr Seconds least_gap{2};

/// The least round length at which `range` has at most `points` periods, wherever they start.
Seconds round_resolution(Seconds range, std::size_t points) {
  const double least = range.count() / std::max(1.0, static_cast<double>(points) - 1);
  for (const double length : {0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 15.0, 20.0, 30.0, 60.0, 120.0, 180.0, 300.0,
                              600.0, 1200.0, 1800.0}) {
    if (length >= least) return Seconds{length};
  }
  return Seconds{3600 * std::ceil(least / 3600)};
}

}  // namespace

TierChoice choose_tier(const Query& query, const std::array<Timestamp, tiers.size()>& dropped_until) {
  const Seconds range = query.to - query.from;
  const std::size_t allowed =
      std::min(most_points_in_series, most_points / std::max<std::size_t>(1, query.series.size()));
  Seconds resolution = query.resolution.value_or(round_resolution(range, std::min(query.points, allowed)));
  if (range / resolution >= static_cast<double>(allowed)) resolution = round_resolution(range, allowed);

  const auto fit = [&](std::size_t tier) {
    const Seconds step = tiers[tier].step;
    return TierChoice{tier, tier == 0 ? resolution : step * std::ceil(resolution / step)};
  };
  TierChoice best = fit(tiers.size() - 1);
  for (std::size_t tier = tiers.size() - 1; tier-- > 0;) {
    const bool reaches = dropped_until[tier] <= std::max(query.from, dropped_until.back());
    if (reaches && fit(tier).resolution < best.resolution) best = fit(tier);
  }
  return best;
}

void CurveBuilder::add(std::string_view block, std::size_t columns, std::size_t column) {
  for (BlockReader reader(block, choice_.tier, columns); reader.next();) {
    const Timestamp time = reader.time();
    if (time < query_.from || period_start(time, tiers[choice_.tier].step) > query_.to) continue;
    const Aggregate aggregate = reader.aggregate(column, unit_);
    if (aggregate.count == 0) continue;
    const Timestamp start = time - aggregate.weight;
    Bucket& bucket =
        buckets_.try_emplace(buckets_.end(), period_start(time, choice_.resolution), Bucket{{}, start, time})
            ->second;
    bucket.aggregate.add(aggregate);
    bucket.measured_from = std::min(bucket.measured_from, start);
    bucket.measured_to = std::max(bucket.measured_to, time);
  }
}

std::vector<Point> CurveBuilder::points() const {
  std::vector<Point> points;
  points.reserve(buckets_.size());
  Timestamp measured_to;
  for (const auto& [time, bucket] : buckets_) {
    points.push_back(
        {time, bucket.aggregate, !points.empty() && bucket.measured_from > measured_to + least_gap});
    measured_to = bucket.measured_to;
  }
  return points;
}

}  // namespace blomers::history
