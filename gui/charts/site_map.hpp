// The nearest sites in a ring, with lines between neighbours and arrows for delegated jobs.
#pragma once

#include "gui/charts/chart.hpp"
#include "gui/model/tables/federation.hpp"

namespace blomers::gui {

class SiteMap : public Chart {
 public:
  SiteMap() : Chart("site map") {}

  void set_federation(Federation federation);

  QSize minimumSizeHint() const override { return {line() * 20, line() * 9}; }

 protected:
  QString csv() const override;
  QString tooltip_at(QPoint point) const override;
  void draw(QPainter& painter) override;

 private:
  /// Null if that site is not drawn.
  QRectF area_of(const QString& id) const;
  void draw_site(QPainter& painter, const Site& site) const;
  void draw_flow(QPainter& painter, const Flow& flow) const;

  Federation federation_;
  std::vector<Site> drawn_;
};

}  // namespace blomers::gui
