// Draws a plan as bars over time, with the present, deadlines, precedence and the lower bound.
#pragma once

#include <QScrollBar>

#include "gui/charts/chart.hpp"
#include "gui/model/gantt_layout.hpp"

namespace blomers::gui {

class GanttChart : public TimedChart {
  Q_OBJECT

 public:
  using Bar = GanttLayout::Bar;

  explicit GanttChart(Timeline& timeline);

  /// The chosen task stays chosen if the new plan has it. `plan` and `past` may be null.
  void set_plan(SharedPlan plan, SharedPast past, Grouping grouping);
  void set_now(double now);
  /// Fades all other jobs; none fades if `jobs` is empty.
  void highlight(const QStringList& jobs);
  void choose(const Bar* bar);

  /// Null without a plan.
  const GanttLayout* bars() const { return layout_.get(); }
  const Bar* chosen_bar() const { return chosen_; }
  QRectF area_of(const Bar& bar) const;

  QSize minimumSizeHint() const override { return {line() * 20, line() * 8}; }

 Q_SIGNALS:
  /// The user chose a bar, or none.
  void chosen();

 protected:
  QString csv() const override;
  QString tooltip_at(QPoint point) const override;
  QRectF plot_area() const override;
  void click(QPointF point) override;
  void draw(QPainter& painter) override;
  void resizeEvent(QResizeEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  const Bar* bar_under(QPointF point) const;
  void fit_rows();
  void reveal(const Bar& bar);
  std::vector<QColor> colours_of_jobs() const;

  // In gantt_drawing.cpp.
  void draw_time_axis(QPainter& painter) const;
  void draw_row(QPainter& painter, const GanttLayout::Row& row, const std::vector<QColor>& colours) const;
  void draw_bar(QPainter& painter, const Bar& bar, QColor colour) const;
  void draw_arrows(QPainter& painter) const;
  void draw_time_markers(QPainter& painter) const;

  std::unique_ptr<GanttLayout> layout_;
  QHash<QString, int> colours_;
  QStringList highlighted_;
  const Bar* chosen_ = nullptr;
  double now_ = 0;
  int label_width_ = 0;
  QScrollBar* scroll_ = new QScrollBar(Qt::Vertical, this);
};

}  // namespace blomers::gui
