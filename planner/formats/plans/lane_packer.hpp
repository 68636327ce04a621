// Stacks the bars of one row of a Gantt chart, so that those which overlap in time get different lanes.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <utility>
#include <vector>

namespace blomers::formats {

/// First-fit interval colouring, which uses the fewest lanes possible.
class LanePacker {
 public:
  /// From the first lane up to, but without, the second.
  using Range = std::pair<std::int64_t, std::int64_t>;

  /// Bars that overlap by at most `tolerance` seconds may share a lane.
  explicit LanePacker(double tolerance) : tolerance_(tolerance) {}

  /// Takes the lowest `count` lanes that are free at `start`. Calls must come in order of `start`.
  std::vector<Range> take(double start, double end, std::int64_t count);

 private:
  void release(Range range);

  double tolerance_;
  std::map<std::int64_t, std::int64_t> free_{{0, std::numeric_limits<std::int64_t>::max()}};
  std::multimap<double, Range> held_;  ///< by end
};

}  // namespace blomers::formats
