#include "gui/charts/use_chart.hpp"

#include <QMouseEvent>
#include <numeric>

#include "gui/charts/colours.hpp"

namespace blomers::gui {
namespace {

constexpr double card_margin = 8;
constexpr double present_width = 10;

}  // namespace

UseChart::UseChart(const QString& name) : Chart(name) {
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  setCursor(Qt::PointingHandCursor);
}

void UseChart::set_use(ResourceUse use, Span span) {
  use_ = std::move(use);
  span_ = span;
  update();
}

QSize UseChart::minimumSizeHint() const {
  return {line() * 10, line() * 9};
}

int UseChart::legend_rows() const {
  return width() > line() * 27 ? 1 : width() > line() * 17 ? 2 : 3;
}

QRectF UseChart::plot_area() const {
  return QRectF(rect()).adjusted(card_margin, line() + 12, -card_margin - present_width - 3,
                                 -(legend_rows() + 1) * line() - 8);
}

QColor UseChart::colour_of(std::size_t part) const {
  const auto muted = [this](int index) {
    return blend(series_colour(index, palette()), shade(palette(), 0), 0.25);
  };
  return std::array{muted(3), muted(2), heat_colour(0.45, palette()), shade(palette(), 0.3)}.at(part);
}

QString UseChart::tooltip_at(QPoint point) const {
  const QRectF area = plot_area();
  const double time = span_.from + (point.x() - area.left()) / area.width() * span_.length();
  const ResourceUse::Sample* const sample = area.contains(point) ? use_.at(time) : nullptr;
  const Allocation& parts = sample != nullptr ? sample->parts : use_.now;
  return QString("%1 %2\nUsed by owners: %3\nUsed by jobs: %4\nFree: %5\nDown, drained or paused: %6")
      .arg(use_.title, sample != nullptr ? "at " + format_time(time, span_.to) : "now", use_.format(parts[0]),
           use_.format(parts[1]), use_.format(parts[2]), use_.format(parts[3]));
}

void UseChart::draw(QPainter& painter) {
  const double total = total_of(use_.now);
  QRectF heading(card_margin, 5, width() - 2 * card_margin, line());
  QFont bold = font();
  bold.setBold(true);
  painter.setFont(bold);
  write(painter, heading, use_.title, shade(palette(), 1));
  heading.setLeft(heading.left() + painter.fontMetrics().horizontalAdvance(use_.title) + 6);
  painter.setFont(font());
  const QString free = use_.format(use_.now[free_part]);
  const QString of_total = QString("%1 of %2 free").arg(free, use_.format(total));
  const QString text =
      fontMetrics().horizontalAdvance(of_total) + 14 < heading.width() ? of_total : free + " free";
  write(painter, heading, text, shade(palette(), 1), Qt::AlignRight);
  painter.fillRect(
      QRectF(heading.right() - fontMetrics().horizontalAdvance(text) - 13, heading.center().y() - 4, 9, 9),
      colour_of(free_part));
  double top = total;
  for (const ResourceUse::Sample& sample : use_.past) top = std::max(top, total_of(sample.parts));
  const QRectF area = plot_area();
  painter.fillRect(area, shade(palette(), 0.035));
  if (top <= 0) return;
  draw_past(painter, top);
  double bottom = area.bottom();
  for (std::size_t part = 0; part < use_.now.size(); ++part) {
    const double height = use_.now[part] / top * area.height();
    bottom -= height;
    painter.fillRect(QRectF(area.right() + 3, bottom, present_width, height), colour_of(part));
  }
  draw_times(painter);
  draw_legend(painter);
}

// Each part is drawn from the floor, the uppermost first, so that no seam shows between two.
void UseChart::draw_past(QPainter& painter, double top) {
  if (use_.past.empty()) return;
  const QRectF area = plot_area();
  const auto x_of = [&](double time) {
    return area.left() + std::clamp((time - span_.from) / span_.length(), 0.0, 1.0) * area.width();
  };
  series_.set_area(area);
  for (std::size_t parts = use_.now.size(); parts > 0; --parts) {
    QPolygonF upper;
    for (const ResourceUse::Sample& sample : use_.past) {
      const double sum = std::accumulate(sample.parts.begin(), sample.parts.begin() + parts, 0.0);
      const double y = area.bottom() - sum / top * area.height();
      const double left = x_of(sample.time.from);
      if (!upper.isEmpty() && left > upper.back().x() + 0.5)
        upper << QPointF(upper.back().x(), area.bottom()) << QPointF(left, area.bottom());
      upper << QPointF(left, y) << QPointF(x_of(sample.time.to), y);
    }
    const QPolygonF floor{QPointF(upper.front().x(), area.bottom()),
                          QPointF(upper.back().x(), area.bottom())};
    series_.draw_band(painter, upper, floor, colour_of(parts - 1));
  }
}

void UseChart::draw_times(QPainter& painter) const {
  const QRectF area = plot_area();
  const QRectF below(area.left(), area.bottom() + 1, area.width() + present_width + 3, line());
  write(painter, below, format_age(span_.length()) + " ago", shade(palette(), 0.6));
  write(painter, below, "now", shade(palette(), 0.6), Qt::AlignRight);
}

// What is free is in the heading.
void UseChart::draw_legend(QPainter& painter) const {
  const double left = card_margin;
  QPointF corner(left, plot_area().bottom() + line() + 4);
  for (std::size_t part = 0; part < use_.now.size(); ++part) {
    if (part == free_part || (part > free_part && use_.now[part] <= 0)) continue;
    const QString text = allocation_parts.at(part) + (' ' + use_.format(use_.now[part]));
    const double length = fontMetrics().horizontalAdvance(text) + 14;
    if (corner.x() > left && corner.x() + length > width() - card_margin)
      corner = {left, corner.y() + line()};
    if (corner.y() + line() > height()) return;
    painter.fillRect(QRectF(corner.x(), corner.y() + line() / 2.0 - 4, 9, 9), colour_of(part));
    write(painter, {corner.x() + 13, corner.y(), length, line() + 0.0}, text, shade(palette(), 0.8));
    corner.rx() += length + 8;
  }
}

void UseChart::mouseReleaseEvent(QMouseEvent* event) {
  if (event->button() == Qt::LeftButton) Q_EMIT activated();
}

void UseChart::keyPressEvent(QKeyEvent* event) {
  if (event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter) return Chart::keyPressEvent(event);
  Q_EMIT activated();
}

}  // namespace blomers::gui
