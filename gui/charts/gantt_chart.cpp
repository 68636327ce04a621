// The Gantt chart's state, geometry and input. Its drawing is in gantt_drawing.cpp.
#include "gui/charts/gantt_chart.hpp"

#include <QKeyEvent>
#include <utility>

#include "gui/charts/colours.hpp"
#include "gui/model/tables/schedule.hpp"

namespace blomers::gui {

GanttChart::GanttChart(Timeline& timeline) : TimedChart("Gantt chart", timeline) {
  scroll_->hide();
  connect(scroll_, &QScrollBar::valueChanged, this, qOverload<>(&QWidget::update));
}

void GanttChart::set_plan(SharedPlan plan, SharedPast past, Grouping grouping,
                          const QStringList& highlighted) {
  auto next =
      plan ? std::make_unique<GanttLayout>(std::move(plan), std::move(past), grouping, highlighted) : nullptr;
  chosen_ = next && chosen_ != nullptr ? successor_of_chosen(*next) : nullptr;
  layout_ = std::move(next);
  const bool has_new_highlight = std::exchange(highlighted_, highlighted) != highlighted;
  label_width_ = 0;
  if (layout_) {
    colours_ = job_colours(layout_->series(), colours_, GanttLayout::other_jobs);
    const QFontMetrics metrics = fontMetrics();
    for (const GanttLayout::Row& row : layout_->rows())
      label_width_ = std::max(label_width_, metrics.horizontalAdvance(row.label + "  " + row.full_note()));
  }
  fit_rows();
  if (has_new_highlight && layout_) scroll_to_highlighted();
}

void GanttChart::scroll_to_highlighted() {
  const auto is_highlighted = [this](const Block& block) {
    return block.one_job && highlighted_.contains(layout_->job_of(block).label);
  };
  const Span shown{0.0 + scroll_->value(), 0.0 + scroll_->value() + scroll_->pageStep()};
  std::optional<double> first;
  for (const GanttLayout::Row& row : layout_->rows()) {
    if (std::ranges::none_of(row.blocks, is_highlighted)) continue;
    if (shown.contains(row.top) && shown.contains(row.top + row.height)) return;
    first = first.value_or(row.top);
  }
  if (first) scroll_->setValue(qRound(*first));
}

/// A block's first tasks soon move on to another state, so it is followed by its last.
const GanttChart::Block* GanttChart::successor_of_chosen(const GanttLayout& next) const {
  const GanttLayout::Bar& last = chosen_->bars.back();
  const GanttLayout::Bar* const found = next.find(layout_->jobs()[last.job].label, last.name);
  return found != nullptr ? &next.block_of(*found) : nullptr;
}

void GanttChart::set_now(double now) {
  now_ = now;
  update();
}

void GanttChart::show_bound(bool shown) {
  shows_bound_ = shown;
  update();
}

void GanttChart::choose(const Block* block) {
  chosen_ = block;
  if (block != nullptr) reveal(*block);
  update();
}

QRectF GanttChart::plot_area() const {
  return QRectF(rect()).adjusted(std::min(label_width_ + 24, width() / 4), line() * 2 + 12,
                                 -scroll_->sizeHint().width(),
                                 key_.empty() ? 0 : -key_.back().area.bottom() - 8);
}

QRectF GanttChart::area_of(const Block& block, const GanttLayout::Step& step) const {
  const QRectF plot = plot_area();
  const Span extent = layout_->extent_of(block, step);
  const auto x = [this](double time) { return std::clamp<double>(x_of(time), -width(), 2 * width()); };
  const double top = plot.top() - scroll_->value();
  return {QPointF(x(step.time.from), top + extent.from), QPointF(x(step.time.to), top + extent.to)};
}

const GanttChart::Block* GanttChart::block_under(QPointF point) const {
  if (!layout_ || !plot_area().contains(point)) return nullptr;
  return layout_->block_at(time_at(point.x()), point.y() - plot_area().top() + scroll_->value(),
                           time_at(3) - time_at(0));
}

const GanttLayout::Row* GanttChart::row_under(QPointF point) const {
  const QRectF plot = plot_area();
  if (!layout_ || point.y() < plot.top() || point.y() > plot.bottom()) return nullptr;
  return layout_->row_at(point.y() - plot.top() + scroll_->value());
}

QString GanttChart::csv() const {
  return layout_ ? plan_csv(*layout_) : QString();
}

QString GanttChart::tooltip_at(QPoint point) const {
  if (const Block* const block = block_under(point)) return describe(*layout_, *block, now_);
  const GanttLayout::Row* const row = point.x() < plot_area().left() ? row_under(point) : nullptr;
  return row != nullptr ? row->label + '\n' + row->full_note() : QString();
}

void GanttChart::click(QPointF point) {
  chosen_ = block_under(point);
  update();
  Q_EMIT chosen();
}

void GanttChart::mouseDoubleClickEvent(QMouseEvent* event) {
  if (chosen_ != nullptr && chosen_ == block_under(event->position())) Q_EMIT activated();
}

QColor GanttChart::colour_of(int series) const {
  const QString label = layout_->series().value(series);
  const bool is_other = series == GanttLayout::other_jobs;
  if (!highlighted_.isEmpty() && (is_other || !highlighted_.contains(label))) return shade(palette(), 0.17);
  return is_other ? shade(palette(), 0.36) : job_colour(colours_.value(label));
}

void GanttChart::lay_out_key() {
  key_.clear();
  if (!layout_) return;
  const auto add = [this](const QString& label, int series) {
    const int wide = std::min(fontMetrics().horizontalAdvance(label), line() * 10) + line() + 4;
    QRect area(key_.empty() ? QPoint(8, 0) : key_.back().area.topRight() + QPoint(line(), 0),
               QSize(wide, line()));
    if (area.right() > width() - 8) area.moveTopLeft({8, area.bottom() + 2});
    key_.push_back({area, label, series});
  };
  for (int series = 0; series < layout_->series().size(); ++series) add(layout_->series()[series], series);
  if (layout_->has_other_jobs()) add("other jobs", GanttLayout::other_jobs);
}

void GanttChart::fit_rows() {
  lay_out_key();
  const QRect plot = plot_area().toRect();
  if (layout_) layout_->fit(plot.height(), line());
  scroll_->setGeometry(plot.right() + 1, plot.top(), width() - plot.right() - 1, plot.height());
  scroll_->setRange(0, layout_ ? std::max(0, qRound(layout_->height()) - plot.height()) : 0);
  scroll_->setPageStep(plot.height());
  scroll_->setSingleStep(line());
  scroll_->setVisible(scroll_->maximum() > 0);
  update();
}

void GanttChart::reveal(const Block& block) {
  const GanttLayout::Row& row = layout_->rows()[block.first().row];
  scroll_->setValue(std::min(std::max(scroll_->value(), qRound(row.top + row.height) - scroll_->pageStep()),
                             qRound(row.top)));
  const Span span = timeline().span();
  if (block.time.to < span.from || block.time.from > span.to)
    timeline().pan(block.time.from - span.from - span.length() / 2);
}

void GanttChart::resizeEvent(QResizeEvent* /*event*/) {
  fit_rows();
}

void GanttChart::wheelEvent(QWheelEvent* event) {
  if (scroll_->maximum() == 0 || event->modifiers().testFlag(Qt::ControlModifier) ||
      event->angleDelta().y() == 0)
    return TimedChart::wheelEvent(event);
  scroll_->setValue(scroll_->value() -
                    event->angleDelta().y() * 3 * line() / QWheelEvent::DefaultDeltasPerStep);
}

void GanttChart::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  const int blocks_right = (key == Qt::Key_Right) - (key == Qt::Key_Left);
  const int rows_down = (key == Qt::Key_Down) - (key == Qt::Key_Up);
  const int pages = (key == Qt::Key_PageDown) - (key == Qt::Key_PageUp);
  if (key == Qt::Key_Return && chosen_ != nullptr) return Q_EMIT activated();
  if (pages != 0) return scroll_->setValue(scroll_->value() + pages * scroll_->pageStep());
  if (!layout_ || event->modifiers().testFlag(Qt::ShiftModifier) ||
      (blocks_right == 0 && rows_down == 0 && key != Qt::Key_Escape))
    return TimedChart::keyPressEvent(event);
  choose(key == Qt::Key_Escape ? nullptr : layout_->neighbour(chosen_, blocks_right, rows_down));
  Q_EMIT chosen();
}

}  // namespace blomers::gui
