// Amounts by period as bars, each stacked by name.
#pragma once

#include "gui/charts/chart.hpp"
#include "gui/model/tables/usage.hpp"

namespace blomers::gui {

class BarChart : public Chart {
  Q_OBJECT

 public:
  using Chart::Chart;

  void set_bars(StackedBars bars);
  const StackedBars& bars() const { return bars_; }
  /// Of the part of a bar at `point`; empty if there is none, or if it stands for several.
  QString name_at(QPoint point) const;
  QSize minimumSizeHint() const override { return {line() * 24, line() * 9}; }

 protected:
  QString csv() const override { return bars_.csv(); }
  QString tooltip_at(QPoint point) const override;
  void draw(QPainter& painter) override;

 private:
  QRectF plot_area() const;
  /// -1 outside the plot.
  qsizetype period_at(QPoint point) const;
  QRectF area_of(qsizetype name, qsizetype period) const;
  QColor colour_of(qsizetype name) const;
  void draw_periods(QPainter& painter) const;
  void draw_legend(QPainter& painter) const;

  StackedBars bars_;
  double top_ = 1;  ///< the amount at the top of the plot
};

}  // namespace blomers::gui
