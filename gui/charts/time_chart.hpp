// Draws a plot: curves with their bands, marks, the shared cursor, and a legend with values.
#pragma once

#include "gui/charts/axes.hpp"
#include "gui/charts/chart.hpp"
#include "gui/model/plot.hpp"

namespace blomers::gui {

class TimeChart : public TimedChart {
  Q_OBJECT

 public:
  enum class Legend { beside, above };

  TimeChart(const QString& name, Timeline& timeline, Legend legend = Legend::beside);

  void set_plot(Plot plot);
  const Plot& plot() const { return plot_; }
  /// Shows `control` in place of the title, but for exports.
  void set_title_control(QWidget* control);

  QSize minimumSizeHint() const override;

 protected:
  QString csv() const override;
  QString tip_at(QPoint point) const override;
  QRectF plot_area() const override;
  void paintEvent(QPaintEvent* event) override;

 private:
  double y_of(double value) const;
  QPen pen_of(const Curve& curve) const;
  /// Measured, or else foreseen; null if neither.
  const Point* point_of(const Curve& curve, double time) const;
  QString value_text(const Curve& curve) const;
  void draw_band(QPainter& painter, const Curve& curve) const;
  void draw_line(QPainter& painter, const Curve& curve) const;
  void draw_forecasts(QPainter& painter) const;
  void draw_marks(QPainter& painter) const;
  void draw_cursor(QPainter& painter) const;
  void draw_legend(QPainter& painter) const;

  Legend legend_;
  Plot plot_;
  Axes axes_;
  Span values_;  ///< from the foot of the plot to its top
};

}  // namespace blomers::gui
