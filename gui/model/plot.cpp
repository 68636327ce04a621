#include "gui/model/plot.hpp"

#include <algorithm>
#include <cmath>

namespace blomers::gui {

const Point* Curve::at(double time) const {
  const auto next = std::ranges::upper_bound(points, time, {}, &Point::time);
  if (next == points.begin()) return nullptr;
  const Point& point = *(next - 1);
  const double beyond = time - point.time - resolution;
  const bool holds = next == points.end() ? beyond <= hold : !next->gap;
  return beyond <= 0 || holds ? &point : nullptr;
}

std::span<const Point> Curve::around(Span span) const {
  auto first = std::ranges::lower_bound(points, span.from, {}, &Point::time);
  auto last = std::ranges::upper_bound(points, span.to, {}, &Point::time);
  if (first != points.begin()) --first;
  if (last != points.end()) ++last;
  return {first, last};
}

std::vector<Period> Curve::thinned(Span span, double shortest) const {
  // Buckets lie on a fixed grid, so that the picture keeps its shape while the span moves.
  const double step = resolution > 0 ? std::ceil(shortest / resolution) * resolution : 0;
  const auto bucket = [&](double time) { return std::floor((time + resolution / 2) / step); };
  std::vector<Period> periods;
  int merged = 0;
  for (const Point& point : around(span)) {
    if (periods.empty() || point.gap || step == 0 || bucket(point.time) != bucket(periods.back().time.from)) {
      periods.push_back({{point.time}, 0, point.minimum, point.maximum, point.gap});
      merged = 0;
    }
    Period& period = periods.back();
    period.time.to = point.time + resolution;
    period.mean += (point.mean - period.mean) / ++merged;
    period.minimum = std::min(period.minimum, point.minimum);
    period.maximum = std::max(period.maximum, point.maximum);
  }
  return periods;
}

const Point* Plot::forecast_at(const Curve& curve, double time) const {
  const auto forecast = std::ranges::find(forecasts, curve.label, &Curve::label);
  if (forecast == forecasts.end() || time <= curve.points.back().time + curve.resolution) return nullptr;
  return forecast->at(time);
}

Span Plot::value_range(Span span) const {
  if (unit == Unit::share) return {0, 1};
  std::optional<Span> range;
  const auto widen = [&](double low, double high) {
    range = range ? Span{std::min(range->from, low), std::max(range->to, high)} : Span{low, high};
  };
  for (const Curve& curve : curves) {
    for (const Point& point : curve.around(span)) widen(point.minimum, point.maximum);
  }
  // A band that rests on few samples is very wide, and would flatten what was measured.
  const double twice_measured = range ? 2 * range->to : 0;
  for (const Curve& curve : forecasts) {
    for (const Point& point : curve.around(span))
      widen(point.minimum, std::min(point.maximum, std::max(twice_measured, 2 * point.mean)));
  }
  if (!range) return {0, 0};
  return {steps ? range->from : std::min(range->from, 0.0), range->to};
}

QString Plot::csv(Span span) const {
  QString text = csv_line({"series", "time", "mean", "minimum", "maximum", "unit", "after_gap", "measure"});
  const auto add = [&](const Curve& curve, const QString& label) {
    for (const Point& point : curve.points) {
      if (point.time + curve.resolution < span.from || point.time > span.to) continue;
      text += csv_line({csv_text(label), csv_time(point.time), csv_number(point.mean),
                        csv_number(point.minimum), csv_number(point.maximum), to_qt(name_of(unit)),
                        point.gap ? "true" : "false", csv_text(title)});
    }
  };
  for (const Curve& curve : curves) add(curve, curve.label);
  for (const Curve& curve : forecasts) add(curve, curve.label + " (forecast)");
  return text;
}

}  // namespace blomers::gui
