// How a time chart is drawn.
#include <QPainter>
#include <cmath>

#include "gui/charts/colours.hpp"
#include "gui/charts/time_chart.hpp"

namespace blomers::gui {

void TimeChart::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), palette().base());
  const QRectF area = plot_area();
  write(painter, {10, 4, width() - 20.0, line() + 4.0}, plot_.title, palette().color(QPalette::Text));
  if (plot_.curves.empty()) {
    draw_notice(painter, rect().adjusted(0, line() + 10, 0, 0), plot_.notice);
    return draw_focus(painter);
  }
  const Span span = timeline().span();
  const int steps = std::clamp(static_cast<int>(area.height() / (line() * 1.7)), 1, 5);
  const std::vector<Tick> ticks = value_ticks(plot_.value_range(span), plot_.unit, steps);
  values_ = {ticks.front().value, ticks.back().value};
  axes_.draw(painter, *this, area, span, time_ticks(span, room_for_times()), ticks);

  // A Qt Charts series has neither gaps nor a band, so it would take a series for each stretch.
  painter.setClipRect(area.adjusted(0, -3, 1, 3));
  for (const Curve& curve : plot_.curves) draw_band(painter, curve);
  painter.setRenderHint(QPainter::Antialiasing);
  for (const Curve& curve : plot_.curves) draw_line(painter, curve);
  draw_forecasts(painter);
  painter.setClipping(false);
  draw_marks(painter);
  draw_cursor(painter);
  draw_legend(painter);
  draw_focus(painter);
}

// A column for each period, at least a pixel wide, so that no peak is too thin to see.
void TimeChart::draw_band(QPainter& painter, const Curve& curve) const {
  const QColor colour =
      translucent(series_colour(curve.colour, palette()), plot_.curves.size() > 6 ? 26 : 60);
  const QRectF area = plot_area();
  const Span span = timeline().span();
  const auto column = [&](double time) {
    return qRound(area.left() + std::clamp((time - span.from) / span.length(), -0.1, 1.1) * area.width());
  };
  const double scale = area.height() / values_.length();
  for (const Point& point : curve.around(span)) {
    const int left = column(point.time);
    const int top = qRound(area.bottom() - (point.maximum - values_.from) * scale);
    const int tall = qRound((point.maximum - point.minimum) * scale);
    if (tall > 0)
      painter.fillRect(left, top, std::max(1, column(point.time + curve.resolution) - left), tall, colour);
  }
}

void TimeChart::draw_forecasts(QPainter& painter) const {
  if (plot_.forecasts.empty()) return;
  const double present =
      timeline().live() ? timeline().latest() : plot_.forecasts.front().points.front().time;
  QRectF future = plot_area();
  future.setLeft(std::max(x_of(present), future.left()));
  if (future.isEmpty()) return;
  painter.setClipRect(future.adjusted(-1, -line() - 3, 1, 3));
  painter.fillRect(future, translucent(ink(palette(), 1), 10));
  painter.fillRect(QRectF(future.topLeft(), QSizeF(1, future.height())), ink(palette(), 0.6));
  const QString caption = "forecast, with its 90% band";
  write(painter, {future.left(), future.top() - line() - 2, future.width(), line() + 0.0},
        fontMetrics().horizontalAdvance(caption) < future.width() ? caption : "forecast",
        ink(palette(), 0.6));
  for (const Curve& curve : plot_.forecasts) draw_band(painter, curve);
  for (const Curve& curve : plot_.forecasts) draw_line(painter, curve);
}

void TimeChart::draw_line(QPainter& painter, const Curve& curve) const {
  const QPen pen = pen_of(curve);
  const QRectF area = plot_area();
  const Span span = timeline().span();
  QPolygonF stretch;
  const auto finish = [&] {
    if (stretch.size() == 1) {
      painter.setPen(QPen(pen.color(), 3, Qt::SolidLine, Qt::RoundCap));
      painter.drawPoint(stretch.front());
    }
    painter.setPen(pen);
    // The time to stroke a wide line grows faster than its length, so it goes in pieces.
    const int piece = pen.isCosmetic() ? INT_MAX / 2 : 32;
    for (int at = 0; at + 1 < stretch.size(); at += piece)
      painter.drawPolyline(&stretch[at], std::min(piece + 1, static_cast<int>(stretch.size()) - at));
    stretch.clear();
  };
  for (const Point& point : curve.around(span)) {
    if (point.gap) finish();
    const double across =
        std::clamp((point.time + curve.resolution / 2 - span.from) / span.length(), -50.0, 50.0);
    const QPointF place(area.left() + across * area.width(),
                        area.bottom() - (point.mean - values_.from) / values_.length() * area.height());
    if (plot_.steps && !stretch.isEmpty()) stretch << QPointF(place.x(), stretch.back().y());
    stretch << place;
  }
  if (plot_.steps && !stretch.isEmpty()) stretch << QPointF(area.right(), stretch.back().y());
  finish();
}

void TimeChart::draw_marks(QPainter& painter) const {
  const QRectF area = plot_area();
  for (const Mark& mark : plot_.marks) {
    if (!timeline().span().contains(mark.time)) continue;
    const double x = x_of(mark.time);
    const double base = area.top() - (mark.rising ? 1 : 9);
    painter.setPen(QPen(ink(palette(), 0.5), 1, Qt::DotLine));
    painter.drawLine(QLineF(x, area.top(), x, area.bottom()));
    painter.setPen(Qt::NoPen);
    painter.setBrush(ink(palette(), 0.8));
    painter.drawPolygon(QPolygonF({{x - 5, base}, {x + 5, base}, {x, base + (mark.rising ? -8 : 8)}}));
  }
}

void TimeChart::draw_cursor(QPainter& painter) const {
  const std::optional<double> time = timeline().cursor();
  if (!time || !timeline().span().contains(*time)) return;
  const QRectF area = plot_area();
  const double x = std::round(x_of(*time)) + 0.5;
  painter.setPen(ink(palette(), 0.6));
  painter.drawLine(QLineF(x, area.top(), x, area.bottom()));
  write(painter, {area.left(), 4, area.width(), line() + 4.0}, format_moment(*time, timeline().span().to),
        ink(palette(), 0.8), Qt::AlignRight);
  painter.setPen(palette().color(QPalette::Base));
  for (const Curve& curve : plot_.curves) {
    painter.setBrush(series_colour(curve.colour, palette()));
    if (const Point* point = point_of(curve, *time))
      painter.drawEllipse(QPointF(x, y_of(point->mean)), 3.5, 3.5);
  }
}

void TimeChart::draw_legend(QPainter& painter) const {
  const bool beside = legend_ == Legend::beside;
  const double left = beside ? plot_area().right() + line() * 1.4 : 10;
  const auto count = static_cast<int>(plot_.curves.size());
  const int room = beside ? (height() - 8) / line() : count;
  QRectF slot = beside ? QRectF(left, 6, width() - left - 8, line())
                       : QRectF(left, line() + 8, (width() - left) / count - 10, line());
  // Where names and values do not both fit, the values are left to the tooltip.
  const int value_width = fontMetrics().horizontalAdvance(plot_.unit == Unit::share ? "00.0%" : "00.0 MiB/s");
  const bool with_values = std::ranges::all_of(plot_.curves, [&](const Curve& curve) {
    return std::min(fontMetrics().horizontalAdvance(curve.label), line() * 8) + value_width + 28 <=
           slot.width();
  });
  for (int index = 0; index < count; ++index) {
    if (index + 1 == room && count > room)
      return write(painter, slot, QString("and %1 more").arg(count - index), ink(palette(), 0.6));
    const Curve& curve = plot_.curves[index];
    const QString value = with_values ? value_text(curve) : QString();
    QPen pen = pen_of(curve);
    pen.setWidth(2);
    painter.setPen(pen);
    painter.drawLine(QLineF(slot.left(), slot.center().y(), slot.left() + 16, slot.center().y()));
    write(painter, slot.adjusted(22, 0, -fontMetrics().horizontalAdvance(value) - 6, 0), curve.label,
          ink(palette(), 0.8));
    write(painter, slot, value, palette().color(QPalette::Text), Qt::AlignRight);
    slot.translate(beside ? QPointF(0, line()) : QPointF(slot.width() + 10, 0));
  }
}

}  // namespace blomers::gui
