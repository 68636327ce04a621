// How a time chart is drawn.
#include <QPainter>
#include <cmath>

#include "gui/charts/colours.hpp"
#include "gui/charts/time_chart.hpp"

namespace blomers::gui {

void TimeChart::draw(QPainter& painter) {
  late_update_.stop();
  const QRectF area = plot_area();
  const bool with_value =
      legend_ == Legend::in_title && !plot_.curves.empty() && value_text(plot_.curves.front()) != "—";
  write(painter, {10, 4, width() - 20.0, line() + 4.0},
        with_value ? plot_.title + "   " + value_text(plot_.curves.front()) : plot_.title,
        palette().color(QPalette::Text));
  if (plot_.curves.empty()) {
    painter.setPen(shade(palette(), 0.7));
    return painter.drawText(rect().adjusted(8, line() + 10, -8, 0), Qt::AlignCenter | Qt::TextWordWrap,
                            plot_.notice);
  }
  const Span span = timeline().span();
  const int steps = std::clamp(static_cast<int>(area.height() / (line() * 1.7)), 1, 5);
  const std::vector<Tick> ticks = value_ticks(plot_.value_range(span), plot_.unit, steps);
  values_ = {ticks.front().value, ticks.back().value};
  axes_.draw(painter, *this, area, span, time_ticks(span, room_for_times()), ticks);
  series_.set_area(area.adjusted(0, -3, 1, 3));  // a line along an edge keeps its width
  draw_curves(painter, plot_.curves, span);
  draw_forecasts(painter);
  draw_marks(painter);
  draw_cursor(painter);
  if (legend_ != Legend::in_title) draw_legend(painter);
}

void TimeChart::draw_curves(QPainter& painter, const std::vector<Curve>& curves, Span span) {
  painter.setRenderHint(QPainter::Antialiasing, false);  // it makes a jagged area many times slower to fill
  for (const Curve& curve : curves) draw_band(painter, curve, span);
  painter.setRenderHint(QPainter::Antialiasing);
  for (const Curve& curve : curves) draw_line(painter, curve, span);
}

// One area for the whole curve, with no height where nothing was measured. A wide period is a step,
// and a narrow one a single vertex.
void TimeChart::draw_band(QPainter& painter, const Curve& curve, Span span) {
  const double narrowest = 2.5 * pixels_per_point();
  const Scale place = scale();
  const double pixel = place.seconds_per_pixel();
  QPolygonF upper;
  QPolygonF lower;
  for (const Period& period : curve.thinned(span, narrowest * pixel)) {
    const double from = std::max(period.time.from, span.from);
    const QRectF column(place(from, period.maximum),
                        place(std::max(period.time.to, period.time.from + pixel), period.minimum));
    if (column.height() < 0.5 || column.width() <= 0) continue;
    const bool adjacent = !lower.isEmpty() && column.left() < lower.back().x() + 0.5;
    if (adjacent && column.width() < 2 * narrowest) {
      const double middle = (lower[lower.size() - 2].x() + column.left()) / 2;
      upper.back().rx() = lower.back().rx() = std::max(middle, column.left() - column.width() / 2);
    } else {
      if (!adjacent && !lower.isEmpty()) upper << lower.back() << column.bottomLeft();
      upper << column.topLeft();
      lower << column.bottomLeft();
    }
    upper << column.topRight();
    lower << column.bottomRight();
  }
  if (upper.isEmpty()) return;
  const int alpha = plot_.curves.size() > 6 ? 26 : 60;
  series_.draw_band(painter, upper, lower, translucent(series_colour(curve.colour, palette()), alpha));
}

void TimeChart::draw_line(QPainter& painter, const Curve& curve, Span span) {
  const Scale place = scale();
  const QPen pen = pen_of(curve);
  QPolygonF run;
  const auto draw_run = [&] {
    if (run.size() > 1) series_.draw_line(painter, run, pen);
    if (run.size() == 1) {
      run << run.front() + QPointF(0.1, 0);
      series_.draw_line(painter, run, QPen(pen.color(), 3, Qt::SolidLine, Qt::RoundCap));
    }
    run.clear();
  };
  for (const Period& period : curve.thinned(span, pixels_per_point() * place.seconds_per_pixel())) {
    if (period.gap) draw_run();
    const double time = period.time.from + period.time.length() / 2;
    if (time < span.from && span.from > place.times.from) continue;  // a forecast stays out of the past
    const QPointF point = place(time, period.mean);
    if (plot_.steps && !run.isEmpty()) run << QPointF(point.x(), run.back().y());
    run << point;
  }
  if (plot_.steps && !run.isEmpty()) run << QPointF(place.area.right(), run.back().y());
  draw_run();
}

void TimeChart::draw_forecasts(QPainter& painter) {
  if (plot_.forecasts.empty()) return;
  const double present =
      timeline().live() ? timeline().latest() : plot_.forecasts.front().points.front().time;
  QRectF future = plot_area();
  future.setLeft(std::max(x_of(present), future.left()));
  if (future.isEmpty()) return;
  painter.fillRect(future, translucent(shade(palette(), 1), 10));
  painter.fillRect(QRectF(future.topLeft(), QSizeF(1, future.height())), shade(palette(), 0.6));
  const QString caption = "forecast, with its 90% band";
  write(painter, {future.left(), future.top() - line() - 2, future.width(), line() + 0.0},
        fontMetrics().horizontalAdvance(caption) < future.width() ? caption : "forecast",
        shade(palette(), 0.6));
  const Span span = timeline().span();
  draw_curves(painter, plot_.forecasts, {std::max(present, span.from), span.to});
}

void TimeChart::draw_marks(QPainter& painter) const {
  const QRectF area = plot_area();
  if (picked_ && timeline().span().contains(*picked_))
    painter.fillRect(QRectF(x_of(*picked_) - 1, area.top(), 2, area.height()), palette().text());
  for (const Mark& mark : plot_.marks) {
    if (!timeline().span().contains(mark.time)) continue;
    const double x = x_of(mark.time);
    const double base = area.top() - (mark.rising ? 1 : 9);
    painter.setPen(QPen(shade(palette(), 0.5), 1, Qt::DotLine));
    painter.drawLine(QLineF(x, area.top(), x, area.bottom()));
    painter.setPen(Qt::NoPen);
    painter.setBrush(shade(palette(), 0.8));
    painter.drawPolygon(QPolygonF({{x - 5, base}, {x + 5, base}, {x, base + (mark.rising ? -8 : 8)}}));
  }
}

void TimeChart::draw_cursor(QPainter& painter) const {
  const std::optional<double> time = timeline().cursor();
  if (!time || !timeline().span().contains(*time)) return;
  const QRectF area = plot_area();
  const double x = std::round(x_of(*time)) + 0.5;
  painter.setPen(shade(palette(), 0.6));
  painter.drawLine(QLineF(x, area.top(), x, area.bottom()));
  write(painter, {area.left(), 4, area.width(), line() + 4.0}, format_time(*time, timeline().span().to),
        shade(palette(), 0.8), Qt::AlignRight);
  painter.setPen(palette().color(QPalette::Base));
  for (const Curve& curve : plot_.curves) {
    painter.setBrush(series_colour(curve.colour, palette()));
    if (const Point* point = point_of(curve, *time))
      painter.drawEllipse(QPointF(x, scale()(*time, point->mean).y()), 3.5, 3.5);
  }
}

void TimeChart::draw_legend(QPainter& painter) const {
  const bool beside = legend_ == Legend::beside;
  const double left = beside ? plot_area().right() + line() * 1.4 : 10;
  const auto count = static_cast<int>(plot_.curves.size());
  const int room = beside ? (height() - 8) / line() : count;
  QRectF slot(left, beside ? 6 : line() + 8, width() - left - 8, line());
  for (int index = 0; index < count; ++index) {
    if (index + 1 == room && count > room)
      return write(painter, slot, QString("and %1 more").arg(count - index), shade(palette(), 0.6));
    const Curve& curve = plot_.curves[index];
    const QString value = value_text(curve);
    if (!beside)
      slot.setWidth(
          std::min(fontMetrics().horizontalAdvance(curve.label + value) + 32.0, width() - slot.left()));
    QPen pen = pen_of(curve);
    pen.setWidth(2);
    painter.setPen(pen);
    painter.drawLine(QLineF(slot.left(), slot.center().y(), slot.left() + 16, slot.center().y()));
    // Mounts and ports differ at their ends, so a long name loses its middle.
    const QRectF name = slot.adjusted(22, 0, -fontMetrics().horizontalAdvance(value) - 6, 0);
    write(painter, name, fontMetrics().elidedText(curve.label, Qt::ElideMiddle, qRound(name.width()) - 1),
          shade(palette(), 0.8));
    write(painter, slot, value, palette().color(QPalette::Text), Qt::AlignRight);
    slot.translate(beside ? QPointF(0, line()) : QPointF(slot.width() + 10, 0));
  }
}

}  // namespace blomers::gui
