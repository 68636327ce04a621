// What Qt Charts draws of a time chart: its axes and grid, and its lines and bands.
#pragma once

#include <QGraphicsScene>
#include <QPainter>
#include <QWidget>
#include <optional>

#include "gui/model/ticks.hpp"

class QAreaSeries;
class QCategoryAxis;
class QChart;
class QLineSeries;

namespace blomers::gui {

class Axes {
 public:
  Axes();

  /// Draws over all of `widget`, around `area`. The value axis runs from its first tick to its last.
  void draw(QPainter& painter, const QWidget& widget, const QRectF& area, Span span,
            const std::vector<Tick>& times, const std::vector<Tick>& values);

 private:
  QGraphicsScene scene_;
  QChart* chart_;
  QCategoryAxis* time_;
  QCategoryAxis* value_;
  std::optional<std::pair<Span, std::size_t>> time_shown_;
  QStringList values_shown_;
};

/// A Qt Charts series cannot have gaps, and a series for each unbroken run of points would mean
/// thousands of them. So one QLineSeries and one QAreaSeries are filled and rendered again for each shape.
class SeriesPainter {
 public:
  SeriesPainter();

  /// Shapes are clipped to `area`. It and all points are in the painter's coordinates.
  void set_area(const QRectF& area);
  void draw_line(QPainter& painter, const QPolygonF& points, const QPen& pen);
  void draw_band(QPainter& painter, const QPolygonF& upper, const QPolygonF& lower, const QColor& colour);

 private:
  void fill(QLineSeries& series, QPolygonF points) const;

  QGraphicsScene scene_;
  QChart* chart_;
  QLineSeries* line_;
  QAreaSeries* band_;
  QRectF area_;
};

}  // namespace blomers::gui
