// Every node as a tile, coloured by the share of one resource that it has free.
#pragma once

#include "gui/charts/chart.hpp"
#include "gui/charts/heat_layout.hpp"

namespace blomers::gui {

/// Meant for a scroll area: it grows taller than that only if its smallest tiles do not fit.
class HeatMap : public Chart {
  Q_OBJECT

 public:
  HeatMap();

  void set_nodes(std::vector<Node> nodes);
  void set_gauge(const GaugeKind& kind);
  void select(const QString& id);

 Q_SIGNALS:
  void chosen(const QString& id);
  void activated(const QString& id);

 protected:
  QString csv() const override;
  QString tooltip_at(QPoint point) const override;
  void draw(QPainter& painter) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  QPoint origin() const { return {10, line() + 12}; }
  void lay_out();
  /// Gives the colour for text on the tile.
  QColor draw_swatch(QPainter& painter, const QRect& area, const Gauge& gauge) const;
  void draw_tile(QPainter& painter, const HeatLayout::Tile& tile) const;
  void draw_legend(QPainter& painter) const;

  std::vector<Node> nodes_;
  GaugeKind kind_ = gauge_kinds.front();
  HeatLayout tiles_{{}, {}, 1};
  QString selected_;
};

}  // namespace blomers::gui
