// A query of the history: chooses its tier, and merges blocks into its points.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "db/history/block.hpp"

namespace blomers::history {

constexpr std::size_t most_series = 64;
constexpr std::size_t most_points_in_series = 10'000;
constexpr std::size_t most_points = 100'000;

struct Query {
  std::string node;  ///< its ID
  std::vector<std::string> series;
  Timestamp from;
  Timestamp to;
  std::optional<Seconds> resolution;
  std::size_t points = 500;  ///< in a series at most, if no resolution is given
};

struct Point {
  Timestamp time;  ///< the start of its period
  Aggregate aggregate;
  bool gap = false;  ///< nothing was measured for a while since the point before
};

struct Curve {
  std::string name;
  std::optional<reports::Unit> unit;  ///< none if the series is unknown
  std::vector<Point> points;
};

struct QueryResult {
  Seconds resolution{};
  std::vector<Curve> curves;
};

struct TierChoice {
  std::size_t tier = 0;
  Seconds resolution{};  ///< a whole number of the tier's steps
};

/// The coarsest tier that gives the resolution exactly, among those that still reach back to the start of
/// the range. Failing that, the resolution is raised as little as possible.
TierChoice choose_tier(const Query& query, const std::array<Timestamp, tiers.size()>& dropped_until);

/// Takes blocks in any order, even ones that overlap because the clock was set back.
class CurveBuilder {
 public:
  CurveBuilder(const Query& query, TierChoice choice, reports::Unit unit)
      : query_(query), choice_(choice), unit_(unit) {}

  /// `columns` is how many the block has, and `column` is this series'.
  void add(std::string_view block, std::size_t columns, std::size_t column);
  std::vector<Point> points() const;

 private:
  struct Bucket {
    Aggregate aggregate;
    Timestamp measured_from;
    Timestamp measured_to;
  };

  const Query& query_;
  TierChoice choice_;
  reports::Unit unit_;
  std::map<Timestamp, Bucket> buckets_;
};

}  // namespace blomers::history
