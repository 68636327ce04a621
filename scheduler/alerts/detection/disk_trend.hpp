// How fast a disk is filling, by a median of slopes, so that one large file or a rotating log is no trend.
#pragma once

#include <optional>
#include <vector>

#include "core/clock.hpp"

namespace blomers::alerts {

class DiskTrend {
 public:
  void add(Instant now, double available, Seconds window);

  /// Zero or less while it is not filling. Nothing until it has been watched for half a window.
  std::optional<BytesPerSecond> rate() const { return rate_; }

  /// Whether nothing has been added for a whole window.
  bool is_out_of_date(Instant now) const { return points_.empty() || now - points_.back().time > window_; }

 private:
  struct Point {
    Instant time;
    double available;
  };

  std::optional<BytesPerSecond> fit() const;

  std::vector<Point> points_;
  Seconds window_{0};
  std::optional<BytesPerSecond> rate_;
};

}  // namespace blomers::alerts
