#include "scheduler/alerts/detection/disk_trend.hpp"

#include <algorithm>
#include <array>

namespace blomers::alerts {

void DiskTrend::add(Instant now, double available, Seconds window) {
  constexpr int most_points = 30;
  window_ = window;
  if (!points_.empty() && now - points_.back().time < window / most_points) return;
  std::erase_if(points_, [&](const Point& point) { return now - point.time > window; });
  points_.push_back({now, available});
  rate_ = fit();
}

std::optional<BytesPerSecond> DiskTrend::fit() const {
  std::array<double, 6> parts{};
  if (points_.size() <= parts.size() || points_.back().time - points_.front().time < window_ / 2)
    return std::nullopt;
  const auto between = [&](std::size_t first, std::size_t last) {
    return (points_[first].available - points_[last].available) /
           (points_[last].time - points_[first].time).count();
  };
  const std::size_t last = points_.size() - 1;
  for (std::size_t part = 0; part < parts.size(); ++part)
    parts[part] = between(last * part / parts.size(), last * (part + 1) / parts.size());
  std::ranges::sort(parts);
  // The median passes over a step, and the net rate over a sawtooth.
  return BytesPerSecond{std::min(parts[(parts.size() - 1) / 2], between(0, last))};
}

}  // namespace blomers::alerts
