// The Gantt chart's state, geometry and input. Its drawing is in gantt_drawing.cpp.
#include "gui/charts/gantt_chart.hpp"

#include <QKeyEvent>

#include "gui/charts/colours.hpp"
#include "gui/model/tables/schedule.hpp"

namespace blomers::gui {

GanttChart::GanttChart(Timeline& timeline) : TimedChart("Gantt chart", timeline) {
  scroll_->hide();
  connect(scroll_, &QScrollBar::valueChanged, this, qOverload<>(&QWidget::update));
}

void GanttChart::set_plan(SharedPlan plan, SharedPast past, Grouping grouping) {
  auto next = plan ? std::make_unique<GanttLayout>(std::move(plan), std::move(past), grouping) : nullptr;
  chosen_ = next && chosen_ != nullptr
                ? next->find(next->label_of(chosen_->task->job_key()), chosen_->task->task)
                : nullptr;
  layout_ = std::move(next);
  label_width_ = 0;
  if (layout_) {
    colours_ = job_colours(layout_->job_names(), colours_, series_colour_count);
    const QFontMetrics metrics = fontMetrics();
    for (const GanttLayout::Row& row : layout_->rows())
      label_width_ = std::max(label_width_, metrics.horizontalAdvance(row.label + "  " + row.note));
  }
  fit_rows();
}

void GanttChart::set_now(double now) {
  now_ = now;
  update();
}

void GanttChart::highlight(const QStringList& jobs) {
  highlighted_ = jobs;
  update();
}

void GanttChart::choose(const Bar* bar) {
  chosen_ = bar;
  if (bar != nullptr) reveal(*bar);
  update();
}

QRectF GanttChart::plot_area() const {
  return QRectF(rect()).adjusted(std::min(label_width_ + 24, width() / 4), line() * 2 + 12,
                                 -scroll_->sizeHint().width(), 0);
}

QRectF GanttChart::area_of(const Bar& bar) const {
  const QRectF plot = plot_area();
  const Span span = timeline().span();
  const Span lane = layout_->extent_of(bar);
  const auto x = [&](double time) {
    return plot.left() + std::clamp((time - span.from) / span.length(), -1.0, 2.0) * plot.width();
  };
  const double top = plot.top() - scroll_->value();
  return {QPointF(x(bar.time.from), top + lane.from), QPointF(x(bar.time.to), top + lane.to)};
}

const GanttChart::Bar* GanttChart::bar_under(QPointF point) const {
  if (!layout_ || !plot_area().contains(point)) return nullptr;
  return layout_->bar_at(time_at(point.x()), point.y() - plot_area().top() + scroll_->value(),
                         time_at(3) - time_at(0));
}

QString GanttChart::csv() const {
  return layout_ ? plan_csv(*layout_) : QString();
}

QString GanttChart::tooltip_at(QPoint point) const {
  const Bar* const bar = bar_under(point);
  return bar != nullptr ? describe(*layout_, *bar, now_) : QString();
}

void GanttChart::click(QPointF point) {
  chosen_ = bar_under(point);
  update();
  Q_EMIT chosen();
}

std::vector<QColor> GanttChart::colours_of_jobs() const {
  std::vector<QColor> colours;
  for (const QString& name : layout_->job_names()) {
    const bool faded = !highlighted_.isEmpty() && !highlighted_.contains(name);
    colours.push_back(faded ? shade(palette(), 0.2) : series_colour(colours_.value(name), palette()));
  }
  return colours;
}

void GanttChart::fit_rows() {
  const QRect plot = plot_area().toRect();
  if (layout_) layout_->fit(plot.height(), line());
  scroll_->setGeometry(plot.right() + 1, plot.top(), width() - plot.right() - 1, plot.height());
  scroll_->setRange(0, layout_ ? std::max(0, qRound(layout_->height()) - plot.height()) : 0);
  scroll_->setPageStep(plot.height());
  scroll_->setSingleStep(line());
  scroll_->setVisible(scroll_->maximum() > 0);
  update();
}

void GanttChart::reveal(const Bar& bar) {
  const Span lane = layout_->extent_of(bar);
  scroll_->setValue(
      std::min(std::max(scroll_->value(), qRound(lane.to) - scroll_->pageStep()), qRound(lane.from)));
  const Span span = timeline().span();
  if (bar.time.to < span.from || bar.time.from > span.to)
    timeline().pan(bar.time.from - span.from - span.length() / 2);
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
  const int bars_right = (key == Qt::Key_Right) - (key == Qt::Key_Left);
  const int rows_down = (key == Qt::Key_Down) - (key == Qt::Key_Up);
  const int pages = (key == Qt::Key_PageDown) - (key == Qt::Key_PageUp);
  if (pages != 0) return scroll_->setValue(scroll_->value() + pages * scroll_->pageStep());
  if (!layout_ || event->modifiers().testFlag(Qt::ShiftModifier) ||
      (bars_right == 0 && rows_down == 0 && key != Qt::Key_Escape))
    return TimedChart::keyPressEvent(event);
  choose(key == Qt::Key_Escape ? nullptr : layout_->neighbour(chosen_, bars_right, rows_down));
  Q_EMIT chosen();
}

}  // namespace blomers::gui
