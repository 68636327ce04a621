// How fast a disk is filling, by a median of slopes, so that one large file or a rotating log is no trend.
#pragma once

#include <deque>
#include <optional>

#include "core/clock.hpp"

namespace blomers::alerts {

class DiskTrend {
 public:
  void add(Instant now, double available, Seconds window);

  /// Nothing while it is not filling, or has been watched for under half a window.
  std::optional<BytesPerSecond> rate() const;

 private:
  struct Point {
    Instant time;
    double available;
  };

  std::deque<Point> points_;
  Seconds window_{0};
};

}  // namespace blomers::alerts
