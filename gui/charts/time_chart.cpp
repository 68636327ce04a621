// A time chart's geometry and values. Its drawing is in time_drawing.cpp.
#include "gui/charts/time_chart.hpp"

#include <QKeyEvent>
#include <QPen>
#include <array>
#include <cmath>

#include "gui/charts/colours.hpp"

namespace blomers::gui {

TimeChart::TimeChart(const QString& name, Timeline& timeline, Legend legend)
    : TimedChart(name, timeline), legend_(legend) {
  connect(&timeline, &Timeline::cursor_moved, this, qOverload<>(&QWidget::update));
  // When the program moves the span, new points are on their way, so one redraw can serve both.
  disconnect(&timeline, &Timeline::moved, this, nullptr);
  late_update_.setSingleShot(true);
  late_update_.setInterval(300);
  connect(&timeline, &Timeline::moved, &late_update_, qOverload<>(&QTimer::start));
  connect(&late_update_, &QTimer::timeout, this, qOverload<>(&QWidget::update));
  connect(&timeline, &Timeline::moved_by_user, this, qOverload<>(&QWidget::update));
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void TimeChart::set_plot(Plot plot) {
  plot_ = std::move(plot);
  update();
}

void TimeChart::set_title_control(QWidget* control) {
  control->setParent(this);
  control->setGeometry({QPoint(6, 3), control->sizeHint()});
}

void TimeChart::set_picked(std::optional<double> time) {
  if (std::exchange(picked_, time) != time) update();
}

void TimeChart::click(QPointF point) {
  constexpr double reach = 6;  // pixels
  const Span near{time_at(point.x() - reach), time_at(point.x() + reach)};
  std::optional<std::pair<const Curve*, const Point*>> best;
  const auto distance = [&](const Point& peak) {
    return std::abs(scale()(peak.time, peak.maximum).y() - point.y());
  };
  for (const Curve& curve : plot_.curves) {
    const Point* peak = curve.at(time_at(point.x()));
    for (const Point& other : curve.around(near)) {
      const bool within = other.time <= near.to && other.time + curve.resolution >= near.from;
      if (within && (peak == nullptr || other.maximum > peak->maximum)) peak = &other;
    }
    if (peak != nullptr && (!best || distance(*peak) < distance(*best->second))) best = {&curve, peak};
  }
  if (!best || point.x() < plot_area().left() || point.x() > plot_area().right()) return;
  const auto [curve, peak] = *best;
  // A steady value has few points, and then the click's own time is meant.
  const double from = peak->time + curve->resolution < near.from ? time_at(point.x()) : peak->time;
  Q_EMIT peak_clicked(QString(curve->node), {from, from + curve->resolution});
}

void TimeChart::keyPressEvent(QKeyEvent* event) {
  const std::optional<double> time = timeline().cursor();
  if (!time || (event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter))
    return TimedChart::keyPressEvent(event);
  click({x_of(*time), 0});
}

QSize TimeChart::minimumSizeHint() const {
  return {line() * 16, legend_ == Legend::in_title ? line() * 6 : line() * 8 + 8};
}

QString TimeChart::csv() const {
  return plot_.csv(timeline().span());
}

QRectF TimeChart::plot_area() const {
  const char* const widest = legend_ == Legend::beside  ? "1000 MiB/s"
                             : legend_ == Legend::above ? "00m 00s"
                                                        : "100%";
  const double left = fontMetrics().horizontalAdvance(widest) + 14;
  if (legend_ == Legend::in_title)
    return QRectF(rect()).adjusted(left, line() + 16, -line() * 2, -line() - 12);
  if (legend_ == Legend::above) return QRectF(rect()).adjusted(left, line() * 3.2, -line() * 2, -line() - 12);
  const double legend = std::min({std::max(width() * 0.32, line() * 14.0), width() * 0.4, line() * 20.0});
  return QRectF(rect()).adjusted(left, line() + 22, -legend, -line() - 12);
}

TimeChart::Scale TimeChart::scale() const {
  return {plot_area(), timeline().span(), values_};
}

QPointF TimeChart::Scale::operator()(double time, double value) const {
  constexpr double farthest = 50;  // in widths: Qt Charts drops a line whose bounds overflow an int
  return {area.left() + std::clamp((time - times.from) / times.length(), -farthest, farthest) * area.width(),
          area.bottom() - (value - values.from) / values.length() * area.height()};
}

double TimeChart::pixels_per_point() const {
  return std::clamp(static_cast<double>(plot_.curves.size()) / 2, 1.0, 6.0);
}

QPen TimeChart::pen_of(const Curve& curve) const {
  constexpr std::array dashes{Qt::SolidLine, Qt::DashLine, Qt::DotLine, Qt::DashDotLine, Qt::DashDotDotLine};
  // A line one pixel wide is drawn many times faster, and many wide lines would hide each other.
  const bool crowded =
      plot_.curves.size() > 6 || plot_.curves.size() * plot_.curves.front().points.size() > 1200;
  QPen pen(series_colour(curve.colour, palette()), crowded ? 1 : 1.6);
  pen.setStyle(dashes[(curve.dash + curve.colour / series_colour_count) % dashes.size()]);
  pen.setCosmetic(crowded);
  return pen;
}

const Point* TimeChart::point_of(const Curve& curve, double time) const {
  const Point* const forecast = plot_.forecast_at(curve, time);
  return forecast != nullptr ? forecast : curve.at(time);
}

QString TimeChart::value_text(const Curve& curve) const {
  const Point* point =
      timeline().cursor() ? point_of(curve, *timeline().cursor()) : curve.at(timeline().latest());
  if (plot_.steps && point == nullptr && !timeline().cursor()) point = &curve.points.back();
  return point != nullptr ? format_value(point->mean, plot_.unit) : "—";
}

QString TimeChart::tooltip_at(QPoint point) const {
  constexpr qsizetype most_lines = 40;
  const double time = time_at(point.x());
  QStringList lines;
  for (const Mark& mark : plot_.marks) {
    if (std::abs(x_of(mark.time) - point.x()) < 6) lines << format_time(mark.time, time) + "  " + mark.text;
  }
  for (const Curve& curve : plot_.curves) {
    const double moment = std::min(time, timeline().span().to);
    const Point* const found = point_of(curve, moment);
    lines << curve.label + (plot_.forecast_at(curve, moment) != nullptr ? ", forecast: " : ": ") +
                 (found != nullptr ? format_value(found->mean, plot_.unit) : "not measured");
    if (found != nullptr && found->minimum < found->maximum)
      lines.back() +=
          QString(" (%1 to %2)")
              .arg(format_value(found->minimum, plot_.unit), format_value(found->maximum, plot_.unit));
  }
  return lines.mid(0, most_lines).join('\n');
}

}  // namespace blomers::gui
