#include "gui/charts/heat_map.hpp"

#include <QMouseEvent>
#include <QPainter>

#include "gui/charts/colours.hpp"

namespace blomers::gui {

HeatMap::HeatMap() : Chart("heat map") {}

void HeatMap::set_nodes(std::vector<Node> nodes) {
  nodes_ = std::move(nodes);
  lay_out();
}

void HeatMap::set_gauge(const GaugeKind& kind) {
  kind_ = kind;
  update();
}

void HeatMap::select(const QString& id) {
  selected_ = id;
  update();
}

void HeatMap::lay_out() {
  const int visible = parentWidget() != nullptr ? parentWidget()->height() : height();
  tiles_ = HeatLayout(nodes_, {width() - 2 * origin().x(), visible - origin().y() - 4}, line());
  setMinimumHeight(origin().y() + tiles_.height + 4);
  update();
}

QString HeatMap::csv() const {
  return nodes_csv(nodes_);
}

QString HeatMap::tooltip_at(QPoint point) const {
  const HeatLayout::Tile* const tile = tiles_.tile_at(point - origin());
  return tile != nullptr ? describe(tile->node) : QString();
}

void HeatMap::draw(QPainter& painter) {
  draw_legend(painter);
  painter.translate(origin());
  QFont bold = font();
  bold.setBold(true);
  for (const HeatLayout::Heading& heading : tiles_.headings) {
    const QString location = heading.location.isEmpty() ? "No location" : heading.location;
    const int indent =
        std::min(QFontMetrics(bold).horizontalAdvance(location) + 10, heading.area.width() / 2);
    painter.setFont(bold);
    write(painter, QRect(heading.area.topLeft(), QSize(indent, heading.area.height())), location,
          shade(palette(), 1));
    painter.setFont(font());
    write(painter, heading.area.adjusted(indent, 0, 0, 0), heading.summary, shade(palette(), 0.7));
  }
  for (const HeatLayout::Tile& tile : tiles_.tiles) draw_tile(painter, tile);
}

QColor HeatMap::draw_swatch(QPainter& painter, const QRect& area, const Gauge& gauge) const {
  if (gauge.status == Status::ok && gauge.share()) {
    painter.fillRect(area, heat_colour(*gauge.share()));
    return text_colour_on(heat_colour(*gauge.share()));
  }
  const bool stale = gauge.status == Status::stale;
  painter.setPen(QPen(shade(palette(), 0.45), 1, stale ? Qt::SolidLine : Qt::DotLine));
  painter.setBrush(stale ? QBrush(shade(palette(), tiles_.labelled ? 0.3 : 0.6), Qt::BDiagPattern)
                         : Qt::NoBrush);
  painter.drawRect(area.adjusted(0, 0, -1, -1));
  return shade(palette(), 0.9);
}

void HeatMap::draw_tile(QPainter& painter, const HeatLayout::Tile& tile) const {
  const Node& node = tile.node;
  const Gauge& gauge = node.*kind_.gauge;
  const QColor text = draw_swatch(painter, tile.area, gauge);
  if (tiles_.labelled) {
    const QRectF upper(tile.area.left() + 7, tile.area.top() + 4, tile.area.width() - 12, line());
    const QString amount =
        gauge.free ? gauge_cell({Status::ok, gauge.free}, kind_.unit).text + " free" : "not measured";
    write(painter, upper, node.name, text);
    write(painter, upper.translated(0, line()), node.status == "ok" ? amount : node.status, text);
  } else if (node.status != "ok" && node.status != "stale" && node.status != "down") {
    painter.setPen(text);
    painter.drawLine(tile.area.topLeft(), tile.area.bottomRight());
    painter.drawLine(tile.area.topRight(), tile.area.bottomLeft());
  }
  if (node.id != selected_) return;
  painter.setPen(QPen(shade(palette(), 1), 2));
  painter.setBrush(Qt::NoBrush);
  painter.drawRect(tile.area);
}

void HeatMap::draw_legend(QPainter& painter) const {
  QRect next(origin().x(), 8, 0, line());
  const auto take = [&next](int length) {
    const QRect taken(next.topLeft(), QSize(length, next.height()));
    next.translate(length + 6, 0);
    return taken;
  };
  const auto show_text = [&](const QString& words) {
    write(painter, take(fontMetrics().horizontalAdvance(words) + 2), words, shade(palette(), 0.7));
  };
  show_text(QString(kind_.title) + ":  none");
  const QRect scale = take(line() * 6).adjusted(0, 2, 0, -2);
  QLinearGradient gradient(scale.topLeft(), scale.topRight());
  for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) gradient.setColorAt(share, heat_colour(share));
  painter.fillRect(scale, gradient);
  show_text("all");
  for (const Status status : {Status::stale, Status::absent}) {
    take(6);
    draw_swatch(painter, take(line()), {status});
    show_text(status == Status::stale ? "stale" : "not measured");
  }
}

void HeatMap::resizeEvent(QResizeEvent* /*event*/) {
  lay_out();
}

void HeatMap::mousePressEvent(QMouseEvent* event) {
  if (const auto* tile = tiles_.tile_at(event->pos() - origin())) Q_EMIT chosen(QString(tile->node.id));
}

void HeatMap::mouseDoubleClickEvent(QMouseEvent* event) {
  if (const auto* tile = tiles_.tile_at(event->pos() - origin())) Q_EMIT activated(QString(tile->node.id));
}

void HeatMap::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  const QPoint direction((key == Qt::Key_Right) - (key == Qt::Key_Left),
                         (key == Qt::Key_Down) - (key == Qt::Key_Up));
  if ((key == Qt::Key_Return || key == Qt::Key_Enter) && !selected_.isEmpty()) {
    Q_EMIT activated(selected_);
  } else if (direction.isNull()) {
    Chart::keyPressEvent(event);
  } else if (const auto* tile = tiles_.neighbour(selected_, direction)) {
    Q_EMIT chosen(QString(tile->node.id));
  }
}

}  // namespace blomers::gui
