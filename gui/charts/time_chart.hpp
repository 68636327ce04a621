// Draws a plot: curves with their bands, marks, the shared cursor, and a legend with values.
#pragma once

#include <QTimer>

#include "gui/charts/chart.hpp"
#include "gui/charts/qt_charts.hpp"
#include "gui/model/plot.hpp"

namespace blomers::gui {

class TimeChart : public TimedChart {
  Q_OBJECT

 public:
  enum class Legend {
    beside,
    above,
    in_title  ///< only the value of the first curve
  };

  TimeChart(const QString& name, Timeline& timeline, Legend legend = Legend::beside);

  void set_plot(Plot plot);
  const Plot& plot() const { return plot_; }
  /// Shows `control` in place of the title, except in exports.
  void set_title_control(QWidget* control);
  /// Marks a time, such as one that was clicked.
  void set_picked(std::optional<double> time);
  /// The legend's value for a curve: under the cursor, or else the latest.
  QString value_text(const Curve& curve) const;

  QSize minimumSizeHint() const override;

 Q_SIGNALS:
  /// The period of the highest point near a click, on the curve nearest to it.
  void peak_clicked(const QString& node, blomers::gui::Span period);

 protected:
  QString csv() const override;
  QString tooltip_at(QPoint point) const override;
  QRectF plot_area() const override;
  void draw(QPainter& painter) override;
  void click(QPointF point) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  /// Maps a time and a value to the widget's coordinates.
  struct Scale {
    QRectF area;
    Span times;
    Span values;

    QPointF operator()(double time, double value) const;
    double seconds_per_pixel() const { return times.length() / area.width(); }
  };

  Scale scale() const;
  /// How far lines are thinned. Qt Charts costs time for each point, so more curves get fewer points each.
  double pixels_per_point() const;
  QPen pen_of(const Curve& curve) const;
  /// The forecast point, or else the measured one; null if there is neither.
  const Point* point_of(const Curve& curve, double time) const;
  void draw_curves(QPainter& painter, const std::vector<Curve>& curves, Span span);
  void draw_band(QPainter& painter, const Curve& curve, Span span);
  void draw_line(QPainter& painter, const Curve& curve, Span span);
  void draw_forecasts(QPainter& painter);
  void draw_marks(QPainter& painter) const;
  void draw_cursor(QPainter& painter) const;
  void draw_legend(QPainter& painter) const;

  Legend legend_;
  Plot plot_;
  Axes axes_;
  SeriesPainter series_;
  std::optional<double> picked_;
  QTimer late_update_;
  Span values_;  ///< from the bottom of the plot to its top
};

}  // namespace blomers::gui
