// One resource of the pool over time, as stacked areas: used by owners, used by our jobs, free and
// unavailable.
#pragma once

#include "gui/charts/chart.hpp"
#include "gui/charts/qt_charts.hpp"
#include "gui/model/pool_use.hpp"

namespace blomers::gui {

/// A column at its right shows the present.
class UseChart : public Chart {
  Q_OBJECT

 public:
  explicit UseChart(const QString& name);

  void set_use(ResourceUse use, Span span);
  const ResourceUse& use() const { return use_; }
  QSize minimumSizeHint() const override;

 Q_SIGNALS:
  /// By a click or Return.
  void activated();

 protected:
  QString csv() const override { return use_.csv(); }
  QString tooltip_at(QPoint point) const override;
  void draw(QPainter& painter) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  int legend_rows() const;
  QRectF plot_area() const;
  QColor colour_of(std::size_t part) const;
  void draw_past(QPainter& painter, double top);
  void draw_times(QPainter& painter) const;
  void draw_legend(QPainter& painter) const;

  ResourceUse use_;
  Span span_;
  SeriesPainter series_;
};

}  // namespace blomers::gui
