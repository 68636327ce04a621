// What a chart over time shows: curves with their bands and gaps, and marked events.
#pragma once

#include <span>
#include <vector>

#include "gui/model/format.hpp"
#include "gui/model/timeline.hpp"

namespace blomers::gui {

/// The samples of one period.
struct Point {
  double time = 0;  ///< the period's start
  double mean = 0;
  double minimum = 0;
  double maximum = 0;
  bool gap = false;  ///< nothing was measured for a while before it
};

/// One or more consecutive points, merged.
struct Period {
  Span time;
  double mean = 0;
  double minimum = 0;
  double maximum = 0;
  bool gap = false;  ///< as in its first point
};

struct Curve {
  QString label;
  double resolution = 0;  ///< the length of a period
  std::vector<Point> points;
  int colour = 0;
  int dash = 0;
  double hold = 60;  ///< seconds for which the last point stays valid
  QString node;      ///< the ID of the node that it measures, if any

  /// The point in force at `time`. A steady value is sampled seldom, so it holds until the next point,
  /// but not into a gap. Null if there is none.
  const Point* at(double time) const;
  /// The points within `span`, and one more on each side so that the line reaches the edges.
  std::span<const Point> around(Span span) const;
  /// The points `around` the span, merged into periods of at least `shortest` seconds, though never across
  /// a gap. Every minimum and maximum survives.
  std::vector<Period> thinned(Span span, double shortest) const;
};

struct Mark {
  double time = 0;
  bool rising = false;  ///< an item appeared or a threshold was exceeded; false for the reverse
  QString text;
};

struct Plot {
  QString title;
  Unit unit = Unit::number;
  std::vector<Curve> curves;
  std::vector<Mark> marks;
  QString notice;      ///< shown when there are no curves
  bool steps = false;  ///< values change in jumps, and the axis need not start at zero

  /// Each has the label of its curve. Its band is the prediction interval.
  std::vector<Curve> forecasts;

  /// The forecast for `curve` at `time`, or null.
  const Point* forecast_at(const Curve& curve, double time) const;
  /// The values that the axis must hold to show `span`.
  Span value_range(Span span) const;
  QString csv(Span span) const;
};

}  // namespace blomers::gui
