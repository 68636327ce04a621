// Every node as a tile, coloured by what is wrong with it, or else by the share of one resource that is free.
#pragma once

#include "gui/charts/chart.hpp"
#include "gui/charts/heat_layout.hpp"

namespace blomers::gui {

/// Meant for a scroll area: it grows taller than that only if its smallest tiles do not fit.
class HeatMap : public Chart {
  Q_OBJECT

 public:
  enum class Legend { shown, hidden };

  HeatMap(const QString& name, Legend legend);

  void set_nodes(std::vector<Node> nodes);
  void set_gauge(const GaugeKind& kind);
  void select(const QString& id);
  const HeatLayout& tiles() const { return tiles_; }
  /// Empty where there is no tile.
  QString node_at(QPoint point) const;
  /// A null rectangle if there is no such node.
  QRect area_of(const QString& name) const;
  /// With the largest tiles that fit in `room`.
  int height_within(QSize room) const;

 Q_SIGNALS:
  /// By a click or an arrow key.
  void chosen(const QString& id);
  void clicked(const QString& id);
  /// By a double click or Return.
  void activated(const QString& id);

 protected:
  QString csv() const override;
  QString tooltip_at(QPoint point) const override;
  void draw(QPainter& painter) override;
  void resizeEvent(QResizeEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  QPoint origin() const { return {8, legend_ == Legend::shown ? line() + 12 : 5}; }
  HeatLayout layout_within(QSize room) const;
  void lay_out();
  /// Gives the colour for text on the tile.
  QColor draw_swatch(QPainter& painter, const QRect& area, Health health, const Gauge& gauge) const;
  void draw_tile(QPainter& painter, const HeatLayout::Tile& tile) const;
  void draw_legend(QPainter& painter) const;

  Legend legend_;
  std::vector<Node> nodes_;
  int name_width_ = 0;
  GaugeKind kind_ = gauge_kinds.front();
  HeatLayout tiles_{{}, {}, {1, 1}};
  QString selected_;
};

}  // namespace blomers::gui
