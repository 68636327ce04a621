// How the Gantt chart is drawn.
#include <QPainter>
#include <QPainterPath>
#include <cmath>

#include "gui/charts/colours.hpp"
#include "gui/charts/gantt_chart.hpp"
#include "gui/model/ticks.hpp"

namespace blomers::gui {
namespace {

void draw_arrow(QPainter& painter, const QRectF& from, const QRectF& to, const QPen& pen) {
  const QPointF start(from.right(), from.center().y());
  const QPointF end(to.left(), to.center().y());
  QPainterPath path(start);
  path.cubicTo(start + QPointF(18, 0), end - QPointF(24, 0), end - QPointF(4, 0));
  painter.strokePath(path, pen);
  painter.setPen(Qt::NoPen);
  painter.setBrush(pen.color());
  painter.drawPolygon(QPolygonF({end + QPointF(2, 0), end + QPointF(-5, -3.5), end + QPointF(-5, 3.5)}));
}

}  // namespace

void GanttChart::draw(QPainter& painter) {
  if (!layout_) return;
  const QRectF plot = plot_area();
  const std::vector<QColor> colours = colours_of_jobs();
  draw_time_axis(painter);
  for (const GanttLayout::Row& row : layout_->rows()) {
    const double top = row.top - scroll_->value();
    if (top + row.height >= 0 && top <= plot.height()) draw_row(painter, row, colours);
  }
  painter.setClipRect(plot);
  painter.setRenderHint(QPainter::Antialiasing);
  draw_arrows(painter);
  if (chosen_ != nullptr) {
    painter.setPen(QPen(shade(palette(), 1), 2));
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(area_of(*chosen_));
  }
  painter.setClipping(false);
  draw_time_markers(painter);
}

void GanttChart::draw_time_axis(QPainter& painter) const {
  const QRectF plot = plot_area();
  for (const Tick& tick : time_ticks(timeline().span(), room_for_times())) {
    const double x = std::round(x_of(tick.value));
    const double half = fontMetrics().horizontalAdvance(tick.label) / 2.0 + 2;
    painter.fillRect(QRectF(x, plot.top(), 1, plot.height()), shade(palette(), 0.1));
    if (x + half <= width())
      write(painter, {x - half, 4, half * 2, line() + 0.0}, tick.label, shade(palette(), 0.7));
  }
  painter.fillRect(QRectF(0, plot.top() - 1, width(), 1), shade(palette(), 0.3));
}

void GanttChart::draw_row(QPainter& painter, const GanttLayout::Row& row,
                          const std::vector<QColor>& colours) const {
  const QRectF plot = plot_area();
  const double top = plot.top() + row.top - scroll_->value();
  painter.setClipRect(QRectF(0, plot.top(), width(), plot.height()));
  painter.fillRect(QRectF(0, std::round(top + row.height) - 1, plot.right(), 1), shade(palette(), 0.12));
  // The label of a tall row stays visible while any of the row is.
  const double label_top = std::min(std::max(top, plot.top()), top + row.height - line() - 8) + 4;
  const QRectF label(8, label_top, plot.left() - 14, line());
  write(painter, label, row.label, shade(palette(), 1));
  const QRectF rest = label.adjusted(fontMetrics().horizontalAdvance(row.label + ' '), 0, 0, 0);
  if (rest.width() > line() * 1.5) write(painter, rest, row.note, shade(palette(), 0.6), Qt::AlignRight);

  painter.setClipRect(plot);
  const Span span = timeline().span();
  for (const Bar& bar : layout_->bars(row)) {
    if (bar.time.from > span.to) break;
    if (bar.time.to >= span.from) draw_bar(painter, bar, colours[bar.job]);
  }
}

void GanttChart::draw_bar(QPainter& painter, const Bar& bar, QColor colour) const {
  const QRectF exact = area_of(bar);
  const auto length = [](double from, double to) {
    const int pixels = qRound(to) - qRound(from);
    return pixels > 2 ? pixels - 1 : std::max(pixels, 1);
  };
  const QRect area(qRound(exact.left()), qRound(exact.top()), length(exact.left(), exact.right()),
                   length(exact.top(), exact.bottom()));
  const bool failed = bar.ended != nullptr && bar.ended->failed;
  if (bar.ended != nullptr) colour = blend(palette().color(QPalette::Base), colour, failed ? 0 : 0.4);
  painter.fillRect(area, colour);
  const QColor text = failed ? tone_colour(Tone::bad, palette()) : text_colour_on(colour);
  if (failed || bar.task->running) {
    painter.setPen(failed ? text : shade(palette(), 1));
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(area.adjusted(0, 0, -1, -1));
  }
  if (layout_->lateness_of(bar) > 0) painter.fillRect(area, QBrush(translucent(text, 130), Qt::BDiagPattern));
  if (area.width() < 40 || area.height() < line() - 2) {
    if (failed) painter.fillRect(area, QBrush(text, Qt::DiagCrossPattern));
    return;
  }
  const QString sign = failed ? "✕ " : bar.ended != nullptr ? "✓ " : bar.task->running ? "▸ " : "";
  const QString task = to_qt(bar.task->task);
  const QString full = layout_->grouping() == Grouping::by_node ? layout_->job_names()[bar.job] + ": " + task
                                                                : task + " on " + to_qt(bar.task->node);
  const QRectF room =
      QRectF(area).intersected(plot_area().adjusted(0, -line(), 0, line())).adjusted(4, -1, -2, 1);
  write(painter, room, sign + (fontMetrics().horizontalAdvance(sign + full) <= room.width() ? full : task),
        text);
}

void GanttChart::draw_arrows(QPainter& painter) const {
  // More would hide the bars, so past this only the chosen job's are drawn.
  constexpr std::size_t most_arrows = 40;
  std::size_t drawn = 0;
  for (const auto& [from, to] : layout_->arrows()) {
    if (layout_->arrows().size() > most_arrows && (chosen_ == nullptr || chosen_->job != to->job)) continue;
    if (++drawn > most_arrows) break;
    draw_arrow(painter, area_of(*from), area_of(*to), QPen(shade(palette(), 0.75), 1));
  }
  if (chosen_ == nullptr) return;
  for (const Bar* before : layout_->predecessors_of(*chosen_))
    draw_arrow(painter, area_of(*before), area_of(*chosen_), QPen(shade(palette(), 1), 2));
}

void GanttChart::draw_time_markers(QPainter& painter) const {
  const QRectF plot = plot_area();
  std::vector<QRectF> labels;
  const auto mark = [&](double time, const QString& name, const QPen& pen, Span heights) {
    if (!timeline().span().contains(time) || heights.to <= plot.top()) return;
    const double x = std::round(x_of(time)) + 0.5;
    painter.setPen(pen);
    painter.drawLine(QLineF(x, std::max(heights.from, plot.top()), x, heights.to));
    painter.drawLine(QLineF(x, plot.top() - 5, x, plot.top()));
    const double wide = std::min(fontMetrics().horizontalAdvance(name) + 10, line() * 12);
    for (const double left : {x - wide / 2, x - wide, x}) {
      const QRectF label(std::min(left, width() - wide), plot.top() - line() - 5, wide, line());
      if (std::ranges::any_of(labels, [&](const QRectF& other) { return other.intersects(label); })) continue;
      labels.push_back(label);
      return write(painter, label, name, pen.color(), Qt::AlignHCenter);
    }
  };
  const model::PlanRecord& plan = layout_->plan();
  const Span all_rows{plot.top(), plot.bottom()};
  mark(now_, "now", QPen(shade(palette(), 1), 1.5), all_rows);
  if (plan.lower_bound > 0)
    mark(layout_->absolute(plan.lower_bound), "lower bound", QPen(shade(palette(), 0.75), 1.5, Qt::DotLine),
         all_rows);
  for (std::size_t index = 0; index < plan.jobs.size(); ++index) {
    const model::PlannedJob& job = plan.jobs[index];
    if (!job.deadline) continue;
    Span heights = all_rows;
    if (layout_->grouping() == Grouping::by_job) {
      const GanttLayout::Row& row = layout_->rows()[index];
      heights = {plot.top() + row.top - scroll_->value(),
                 plot.top() + row.top + row.height - scroll_->value()};
    }
    const QColor colour = tone_colour(job.lateness > 0 ? Tone::bad : Tone::warning, palette());
    mark(layout_->absolute(*job.deadline), to_qt(job.name) + " due", QPen(colour, 1, Qt::DashLine), heights);
  }
}

}  // namespace blomers::gui
