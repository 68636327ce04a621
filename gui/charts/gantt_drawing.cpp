// How the Gantt chart is drawn.
#include <QPainter>
#include <QPainterPath>
#include <cmath>
#include <utility>

#include "gui/charts/colours.hpp"
#include "gui/charts/gantt_chart.hpp"
#include "gui/model/tables/schedule.hpp"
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
  draw_time_axis(painter);
  for (const GanttLayout::Row& row : layout_->rows()) {
    const double top = row.top - scroll_->value();
    if (top + row.height >= 0 && top <= plot.height()) draw_row(painter, row);
  }
  painter.setClipRect(plot);
  if (chosen_ != nullptr) draw_outline(painter, *chosen_);
  painter.setRenderHint(QPainter::Antialiasing);
  draw_arrows(painter);
  painter.setClipping(false);
  draw_time_markers(painter);
  draw_key(painter);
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

void GanttChart::draw_row(QPainter& painter, const GanttLayout::Row& row) const {
  const QRectF plot = plot_area();
  const double top = plot.top() + row.top - scroll_->value();
  painter.setClipRect(QRectF(0, plot.top(), width(), plot.height()));
  painter.fillRect(QRectF(0, std::round(top + row.height) - 1, plot.right(), 1), shade(palette(), 0.12));
  // The label of a tall row stays visible while any of the row is.
  const double label_top = std::min(std::max(top, plot.top()), top + row.height - line() - 4) + 2;
  const QRectF label(8, label_top, plot.left() - 14, line());
  write(painter, label, row.label, shade(palette(), 1));
  const QRectF rest = label.adjusted(fontMetrics().horizontalAdvance(row.label + ' '), 0, 0, 0);
  const QString note = label_width_ < label.width() ? row.full_note() : row.note;
  if (rest.width() > std::min(fontMetrics().horizontalAdvance(note), line() * 5))
    write(painter, rest, note, shade(palette(), 0.6), Qt::AlignRight);

  painter.setClipRect(plot);
  const Span span = timeline().span();
  std::vector<std::pair<const Block*, std::vector<Piece>>> shown;
  for (const Block& block : row.blocks) {
    if (block.time.from <= span.to && block.time.to >= span.from)
      shown.emplace_back(&block, pieces_of(block));
  }
  // A failure is drawn larger than it is, over its neighbours.
  std::ranges::stable_partition(
      shown, [](const auto& each) { return each.first->first().state != GanttLayout::State::failed; });
  for (const auto& [block, pieces] : shown) draw_block(painter, *block, pieces);
  for (const auto& [block, pieces] : shown) draw_label(painter, *block, pieces);
}

/// Steps that fall within one pixel are left out, but no block is.
std::vector<GanttChart::Piece> GanttChart::pieces_of(const Block& block) const {
  const QRectF plot = plot_area();
  const Span span = timeline().span();
  const double top = plot.top() - scroll_->value();
  const auto x = [&](double time) {
    return qRound(plot.left() + std::clamp((time - span.from) / span.length(), 0.0, 1.0) * plot.width());
  };
  const auto piece_of = [&](const GanttLayout::Step& step, int left, int right) {
    const Span extent = layout_->extent_of(block, step);
    const int high = qRound(top + extent.to) - qRound(top + extent.from);
    return Piece{{left, qRound(top + extent.from), right - left, high > 3 ? high - 1 : std::max(high, 2)},
                 step.starts_task};
  };
  std::vector<Piece> pieces;
  for (const GanttLayout::Step& step : block.steps) {
    const int left = x(step.time.from);
    const int right = x(step.time.to);
    if (right > left) pieces.push_back(piece_of(step, left, right));
  }
  if (pieces.empty()) return {piece_of(block.steps.front(), x(block.time.from), x(block.time.from) + 2)};
  if (pieces.back().area.right() - pieces.front().area.left() > 3) pieces.back().area.adjust(0, 0, -1, 0);
  return pieces;
}

QColor GanttChart::fill_of(const Block& block) const {
  const QColor own = colour_of(block.first().series);
  switch (block.first().state) {
    case GanttLayout::State::failed:
      return tone_colour(Tone::bad, palette());
    case GanttLayout::State::done:
      return blend(palette().color(QPalette::Base), own, 0.4);
    case GanttLayout::State::running:
      return own.darker(122);
    default:
      return own;
  }
}

void GanttChart::draw_block(QPainter& painter, const Block& block, const std::vector<Piece>& pieces) const {
  const QColor fill = fill_of(block);
  const std::optional<double> deadline = layout_->deadline_of(block);
  const int late_from = deadline ? qRound(std::clamp<double>(x_of(*deadline), 0, width())) : width();
  int last_start = pieces.front().area.left();
  for (const auto& [area, starts_task] : pieces) {
    painter.fillRect(area, fill);
    if (area.right() >= late_from)
      painter.fillRect(area & QRect(late_from, 0, width(), height()),
                       QBrush(translucent(text_colour_on(fill), 90), Qt::BDiagPattern));
    // Where tasks start seldom enough, a faint line shows each start.
    if (starts_task && area.left() - std::exchange(last_start, area.left()) > line() && area.width() > line())
      painter.fillRect(area.left(), area.top(), 1, area.height(),
                       translucent(palette().color(QPalette::Base), 70));
  }
  if (block.first().state != GanttLayout::State::failed) return;
  QRect sign(0, 0, line() - 4, line() - 4);
  sign.moveCenter({pieces.back().area.right(), pieces.back().area.center().y()});
  painter.fillRect(sign, fill);
  write(painter, sign.adjusted(-4, -4, 4, 4), "✕", text_colour_on(fill), Qt::AlignHCenter);
}

/// Of the rectangles inside the pieces that are high enough for text: the widest up to `wanted`, and of those
/// the highest.
QRect GanttChart::room_for_label(const std::vector<Piece>& pieces, int wanted) const {
  const QRect visible = plot_area().toRect();
  const int high_enough = line() * 2;
  int lowest = fontMetrics().ascent() - 1;
  QRect best;
  for (auto first = pieces.begin(); first != pieces.end() && lowest <= high_enough; ++first) {
    QRect run = first->area & visible;
    for (auto next = first + 1; run.height() >= lowest; ++next) {
      if (run.width() > best.width() || run.width() >= wanted) best = run;
      // From now on only a higher one is better.
      if (run.width() >= wanted) lowest = run.height() + 1;
      if (next == pieces.end() || next->area.left() > run.right() + 3) break;
      run.setCoords(run.left(), std::max(run.top(), next->area.top()), next->area.right(),
                    std::min(run.bottom(), next->area.bottom()));
    }
  }
  return best;
}

void GanttChart::draw_label(QPainter& painter, const Block& block, const std::vector<Piece>& pieces) const {
  constexpr int margin = 4;
  if (pieces.back().area.right() - pieces.front().area.left() < line() * 2) return;
  const QStringList labels = labels_of(*layout_, block);
  const auto width_of = [this](const QString& label) {
    return fontMetrics().horizontalAdvance(label) + 2 * margin;
  };
  const QRect room = room_for_label(pieces, width_of(labels.front()));
  if (room.width() < line() * 2) return;
  const auto fitting =
      std::ranges::find_if(labels, [&](const QString& label) { return width_of(label) <= room.width(); });
  const QString label = fitting != labels.end() ? *fitting
                                                : fontMetrics().elidedText(labels.back(), Qt::ElideRight,
                                                                           room.width() - margin - 1);
  constexpr qsizetype shortest_stub = 4;
  if (fitting != labels.end() || label == labels.back() || label.size() >= shortest_stub)
    write(painter, room.adjusted(margin, -line(), 0, line()), label, text_colour_on(fill_of(block)));
}

void GanttChart::draw_outline(QPainter& painter, const Block& block) const {
  QPolygon upper;
  QPolygon lower;
  for (const Piece& piece : pieces_of(block)) {
    const QRect area = piece.area.adjusted(0, 0, 1, 1);
    upper << area.topLeft() << area.topRight();
    lower << area.bottomLeft() << area.bottomRight();
  }
  std::ranges::reverse(lower);
  painter.setPen(QPen(shade(palette(), 1), 2));
  painter.setBrush(Qt::NoBrush);
  painter.drawPolygon(upper << lower);
}

void GanttChart::draw_arrows(QPainter& painter) const {
  // More would hide the blocks, so past this only the chosen job's are drawn.
  constexpr std::size_t most_arrows = 12;
  const auto area_at = [this](const GanttLayout::Bar& bar, double time) {
    const Block& block = layout_->block_of(bar);
    const auto step =
        std::ranges::lower_bound(block.steps, time, {}, [](const auto& each) { return each.time.to; });
    QRectF area = area_of(block, step != block.steps.end() ? *step : block.steps.back());
    area.setLeft(std::clamp<double>(x_of(time), -width(), 2 * width()));
    area.setWidth(0);
    return area;
  };
  std::size_t drawn = 0;
  for (const auto& [from, to] : layout_->arrows()) {
    const bool of_chosen = chosen_ != nullptr && chosen_->first().job == to->job;
    if (from->block == to->block || (layout_->arrows().size() > most_arrows && !of_chosen)) continue;
    const QRectF start = area_at(*from, from->time.to - 0.005);
    const QRectF end = area_at(*to, to->time.from + 0.005);
    if (!of_chosen && !(plot_area().contains(start.center()) && plot_area().contains(end.center()))) continue;
    if (++drawn > most_arrows * 3) break;
    draw_arrow(painter, start, end, QPen(shade(palette(), of_chosen ? 1 : 0.7), of_chosen ? 1.5 : 1));
  }
}

void GanttChart::draw_key(QPainter& painter) const {
  const int top = qRound(plot_area().bottom());
  painter.fillRect(0, top, width(), 1, shade(palette(), 0.3));
  for (const auto& [place, label, series] : key_) {
    const QRect area = place.translated(0, top + 4);
    painter.fillRect(area.left(), area.top() + 3, line() - 5, line() - 5, colour_of(series));
    write(painter, area.adjusted(line(), 0, 0, 0), label, shade(palette(), 0.9));
  }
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
  if (shows_bound_ && plan.lower_bound > 0)
    mark(layout_->absolute(plan.lower_bound), "earliest possible end",
         QPen(shade(palette(), 0.75), 1.5, Qt::DotLine), all_rows);
  const bool by_job = layout_->grouping() == Grouping::by_job;
  for (std::size_t index = 0; const GanttLayout::Job& job : layout_->jobs()) {
    const GanttLayout::Row* const row = by_job ? &layout_->rows()[index++] : nullptr;
    if (job.planned == nullptr || !job.planned->deadline ||
        (!by_job && job.series == GanttLayout::other_jobs))
      continue;
    const double top = by_job ? plot.top() + row->top - scroll_->value() : 0;
    if (top > plot.bottom()) break;
    const QColor colour = tone_colour(job.planned->lateness > 0 ? Tone::bad : Tone::warning, palette());
    mark(layout_->absolute(*job.planned->deadline), job.label + " due", QPen(colour, 1, Qt::DashLine),
         by_job ? Span{top, std::min(top + row->height, plot.bottom())} : all_rows);
  }
}

}  // namespace blomers::gui
