#include "gui/charts/site_map.hpp"

#include <QPainter>
#include <QPainterPath>
#include <cmath>
#include <numbers>

#include "gui/charts/colours.hpp"

namespace blomers::gui {

void SiteMap::set_federation(Federation federation) {
  constexpr std::size_t most_in_the_ring = 12;
  federation_ = std::move(federation);
  drawn_ = nearest_sites(federation_, most_in_the_ring);
  update();
}

QString SiteMap::csv() const {
  return table_csv(site_titles(), site_rows(federation_));
}

QString SiteMap::tooltip_at(QPoint point) const {
  for (const Site& site : drawn_) {
    if (area_of(site.id).contains(point))
      return QString("%1\n%2, %3, %4")
          .arg(site.name, counted(site.nodes, "node"), counted(site.jobs, "job"),
               counted(site.hosted, "hosted job"));
  }
  return {};
}

QRectF SiteMap::area_of(const QString& id) const {
  const auto found = std::ranges::find(drawn_, id, &Site::id);
  if (found == drawn_.end()) return {};
  const double angle =
      2 * std::numbers::pi * static_cast<double>(found - drawn_.begin()) / static_cast<double>(drawn_.size());
  QRectF box(0, 0, line() * 10, line() * 2 + 10);
  const QSizeF radius =
      (QSizeF(std::min(width(), line() * 60), height() - 16) - box.size()) / 2 - QSizeF(8, 0);
  box.moveCenter(QRectF(rect()).center() -
                 QPointF(radius.width() * std::cos(angle), radius.height() * std::sin(angle)));
  return box;
}

void SiteMap::draw(QPainter& painter) {
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(shade(palette(), 0.3));
  for (const Site& site : drawn_) {
    for (const QString& id : site.neighbours) {
      if (const QRectF other = area_of(id); !other.isNull())
        painter.drawLine(area_of(site.id).center(), other.center());
    }
  }
  for (const Flow& flow : flows_of(federation_)) draw_flow(painter, flow);
  for (const Site& site : drawn_) draw_site(painter, site);
  if (const std::size_t rest = federation_.sites.size() - drawn_.size(); rest > 0)
    write(painter, QRectF(8, 4, width(), line()), QString("%1 more in the table").arg(rest),
          shade(palette(), 0.7));
}

void SiteMap::draw_site(QPainter& painter, const Site& site) const {
  const QRectF box = area_of(site.id);
  const QColor colour = site.cpu.share() ? heat_colour(*site.cpu.share(), palette()) : shade(palette(), 0.1);
  painter.setPen(site.hops == 0 ? QPen(shade(palette(), 1), 2) : Qt::NoPen);
  painter.setBrush(colour);
  painter.drawRoundedRect(box, 5, 5);
  const QRectF upper(box.left() + 5, box.top() + 5, box.width() - 10, line());
  write(painter, upper, site.name + (site.hops == 0 ? " (here)" : ""), text_colour_on(colour),
        Qt::AlignHCenter);
  write(painter, upper.translated(0, line()), gauge_cell(site.cpu, Unit::cores).text + " cores free",
        text_colour_on(colour), Qt::AlignHCenter);
}

// Bent to its right, so that the flows in the two directions lie apart.
void SiteMap::draw_flow(QPainter& painter, const Flow& flow) const {
  const QRectF from = area_of(flow.from);
  const QRectF to = area_of(flow.to);
  if (from.isNull() || to.isNull() || from == to) return;
  const QLineF straight(from.center(), to.center());
  const QPointF bend = QPointF(-straight.dy(), straight.dx()) / straight.length() * line() * 3;
  QPainterPath path(straight.p1());
  path.quadTo(straight.center() + bend, straight.p2());
  double reach = 1;
  while (reach > 0.5 && to.adjusted(-2, -2, 2, 2).contains(path.pointAtPercent(reach))) reach -= 0.005;
  const QColor colour = flow.open > 0 ? series_colour(5, palette()) : shade(palette(), 0.6);
  painter.strokePath(path, QPen(colour, 2, flow.open > 0 ? Qt::SolidLine : Qt::DashLine));
  const QPointF tip = path.pointAtPercent(reach);
  const auto barb = [&](double turn) {
    return tip + QLineF::fromPolar(14, path.angleAtPercent(reach) + turn).p2();
  };
  painter.setPen(Qt::NoPen);
  painter.setBrush(colour);
  painter.drawPolygon(QPolygonF({tip, barb(155), barb(205)}));

  QRectF label(0, 0, fontMetrics().horizontalAdvance(flow.label()) + 10, line() + 2);
  label.moveCenter(path.pointAtPercent(0.5));
  painter.fillRect(label, palette().base());
  write(painter, label, flow.label(), shade(palette(), 1), Qt::AlignHCenter);
}

}  // namespace blomers::gui
