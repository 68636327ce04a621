// Draws a job's tasks by state, and its promised range above the time that it really takes.
#pragma once

#include "gui/charts/chart.hpp"
#include "gui/model/jobs/job_progress.hpp"

namespace blomers::gui {

class ProgressChart : public Chart {
 public:
  ProgressChart();

  void set_progress(std::optional<JobProgress> progress, double now);

 protected:
  void draw(QPainter& painter) override;
  QString csv() const override;
  QString tooltip_at(QPoint point) const override;

 private:
  /// Of the tasks (0), the promise (1), what happened (2) or the axis (3).
  QRectF strip(int row) const;
  double x_of(double time) const;
  void draw_tasks(QPainter& painter) const;
  void draw_range(QPainter& painter, int row, Span range, double expected) const;
  void draw_times(QPainter& painter) const;

  std::optional<JobProgress> progress_;
  double now_ = 0;
};

}  // namespace blomers::gui
