#include "gui/charts/bar_chart.hpp"

#include <QPainter>
#include <cmath>

#include "gui/charts/colours.hpp"
#include "gui/model/ticks.hpp"

namespace blomers::gui {

void BarChart::set_bars(StackedBars bars) {
  bars_ = std::move(bars);
  update();
}

QRectF BarChart::plot_area() const {
  const double legend = std::clamp(width() * 0.2, line() * 10.0, line() * 16.0);
  return QRectF(rect()).adjusted(line() * 4, line() * 2.4, -legend, -line() - 10);
}

qsizetype BarChart::period_at(QPoint point) const {
  const QRectF area = plot_area();
  if (!area.contains(point)) return -1;
  const double place = (point.x() - area.left()) / area.width() * static_cast<double>(bars_.periods.size());
  return std::min(static_cast<qsizetype>(place), bars_.periods.size() - 1);
}

QRectF BarChart::area_of(qsizetype name, qsizetype period) const {
  const QRectF area = plot_area();
  const double pitch = area.width() / static_cast<double>(bars_.periods.size());
  double below = 0;
  for (qsizetype lower = 0; lower < name; ++lower) below += bars_.amounts[lower][period];
  const double height = bars_.amounts[name][period] / top_ * area.height();
  return {area.left() + pitch * (static_cast<double>(period) + 0.1),
          area.bottom() - below / top_ * area.height() - height, pitch * 0.8, height};
}

QColor BarChart::colour_of(qsizetype name) const {
  return bars_.has_others && name + 1 == bars_.names.size()
             ? shade(palette(), 0.25)
             : series_colour(static_cast<int>(name), palette());
}

QString BarChart::name_at(QPoint point) const {
  const qsizetype period = period_at(point);
  for (qsizetype name = 0; period >= 0 && name < bars_.names.size() - (bars_.has_others ? 1 : 0); ++name) {
    if (area_of(name, period).contains(point)) return bars_.names[name];
  }
  return {};
}

QString BarChart::tooltip_at(QPoint point) const {
  const qsizetype period = period_at(point);
  if (period < 0) return {};
  QStringList lines{bars_.periods[period] + ": " + format_value(bars_.total(period), Unit::number)};
  for (qsizetype name = 0; name < bars_.names.size(); ++name) {
    if (const double amount = bars_.amounts[name][period]; amount > 0)
      lines << bars_.names[name] + ": " + format_value(amount, Unit::number);
  }
  return lines.join('\n');
}

void BarChart::draw(QPainter& painter) {
  write(painter, {10, 4, width() - 20.0, line() + 4.0}, bars_.title, shade(palette(), 1));
  if (bars_.names.isEmpty())
    return write(painter, rect(), "None was recorded in this period.", shade(palette(), 0.7),
                 Qt::AlignHCenter);
  const QRectF area = plot_area();
  double highest = 0.05;  // labels have two decimals
  for (qsizetype period = 0; period < bars_.periods.size(); ++period)
    highest = std::max(highest, bars_.total(period));
  const std::vector<Tick> ticks = value_ticks({0, highest}, Unit::number, 4);
  top_ = ticks.back().value;
  for (const Tick& tick : ticks) {
    const double y = std::round(area.bottom() - tick.value / top_ * area.height());
    painter.fillRect(QRectF(area.left(), y, area.width(), 1), shade(palette(), tick.value > 0 ? 0.1 : 0.3));
    write(painter, {0, y - line() / 2.0, area.left() - 6, line() + 0.0}, tick.label, shade(palette(), 0.7),
          Qt::AlignRight);
  }
  for (qsizetype period = 0; period < bars_.periods.size(); ++period) {
    for (qsizetype name = 0; name < bars_.names.size(); ++name)
      painter.fillRect(area_of(name, period), colour_of(name));
  }
  draw_periods(painter);
  draw_legend(painter);
}

// Counted from the last, so that the present period always has its label.
void BarChart::draw_periods(QPainter& painter) const {
  const QRectF area = plot_area();
  const double room = fontMetrics().horizontalAdvance(bars_.periods.front()) + line();
  const double pitch = area.width() / static_cast<double>(bars_.periods.size());
  const auto step = static_cast<qsizetype>(std::ceil(room / pitch));
  for (qsizetype period = bars_.periods.size() - 1; period >= 0; period -= step) {
    write(painter, {area_of(0, period).center().x() - room / 2, area.bottom() + 4, room, line() + 0.0},
          bars_.periods[period], shade(palette(), 0.7), Qt::AlignHCenter);
  }
}

void BarChart::draw_legend(QPainter& painter) const {
  QRectF slot(plot_area().right() + line(), 8, width() - plot_area().right() - line() * 1.5, line());
  for (qsizetype name = 0; name < bars_.names.size(); ++name) {
    painter.fillRect(QRectF(slot.left(), slot.center().y() - 5, 10, 10), colour_of(name));
    write(painter, slot.adjusted(16, 0, 0, 0), bars_.names[name], shade(palette(), 0.8));
    slot.translate(0, line());
  }
}

}  // namespace blomers::gui
