#include "gui/charts/heat_map.hpp"

#include <QMouseEvent>
#include <QPainter>

#include "gui/charts/colours.hpp"

namespace blomers::gui {
namespace {

constexpr QColor down_colour(0xd0, 0x12, 0x1b);

}  // namespace

HeatMap::HeatMap(const QString& name, Legend legend) : Chart(name), legend_(legend) {}

void HeatMap::set_nodes(std::vector<Node> nodes) {
  nodes_ = std::move(nodes);
  const auto longest =
      std::ranges::max_element(nodes_, {}, [](const Node& node) { return node.name.size(); });
  name_width_ = longest != nodes_.end() ? fontMetrics().horizontalAdvance(longest->name) + 4 : 0;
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

QString HeatMap::node_at(QPoint point) const {
  const HeatLayout::Tile* const tile = tiles_.tile_at(point - origin());
  return tile != nullptr ? tile->node.id : QString();
}

QRect HeatMap::area_of(const QString& name) const {
  const auto tile = std::ranges::find(tiles_.tiles, name, [](const auto& each) { return each.node.name; });
  return tile != tiles_.tiles.end() ? tile->area.translated(origin()) : QRect();
}

HeatLayout HeatMap::layout_within(QSize room) const {
  return {nodes_, room - QSize(2 * origin().x(), origin().y() + 4), {name_width_, line()}};
}

int HeatMap::height_within(QSize room) const {
  return origin().y() + layout_within(room).height + 4;
}

void HeatMap::lay_out() {
  const int visible = parentWidget() != nullptr ? parentWidget()->height() : height();
  tiles_ = layout_within({width(), visible});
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
  if (legend_ == Legend::shown) draw_legend(painter);
  painter.translate(origin());
  QFont bold = font();
  bold.setBold(true);
  for (const HeatLayout::Heading& heading : tiles_.headings) {
    const QString location = heading.location.isEmpty() ? "No location" : heading.location;
    const int indent = std::min(QFontMetrics(bold).horizontalAdvance(location) + 10, heading.area.width());
    painter.setFont(bold);
    write(painter, QRect(heading.area.topLeft(), QSize(indent, heading.area.height())), location,
          shade(palette(), 1));
    painter.setFont(font());
    const QRect rest = heading.area.adjusted(indent, 0, 0, 0);
    const QString summary =
        fontMetrics().horizontalAdvance(heading.summary) < rest.width() ? heading.summary : heading.count;
    if (fontMetrics().horizontalAdvance(summary) < rest.width())
      write(painter, rest, summary, shade(palette(), 0.7));
  }
  for (const bool down : {false, true}) {
    for (const HeatLayout::Tile& tile : tiles_.tiles) {
      if ((tile.node.health() == Health::down) == down) draw_tile(painter, tile);
    }
  }
}

QColor HeatMap::draw_swatch(QPainter& painter, const QRect& area, Health health, const Gauge& gauge) const {
  const auto fill = [&](const QColor& colour) {
    painter.fillRect(area, colour);
    return text_colour_on(colour);
  };
  if (health == Health::down) return fill(down_colour);
  if (health == Health::critical) return fill(0xf5793a);
  if (health == Health::warning) return fill(blend(0xf7d154, shade(palette(), 0), 0.15));
  if (health == Health::ok && gauge.status == Status::ok && gauge.share())
    return fill(heat_colour(*gauge.share(), palette()));
  const bool stale = health == Health::ok && gauge.status == Status::stale;
  const bool unmeasured = health == Health::ok && !stale;
  painter.setPen(
      QPen(shade(palette(), area.width() < 10 ? 0.25 : 0.45), 1, unmeasured ? Qt::DotLine : Qt::SolidLine));
  painter.setBrush(stale ? QBrush(shade(palette(), 0.35), Qt::BDiagPattern) : Qt::NoBrush);
  painter.drawRect(area.adjusted(0, 0, -1, -1));
  return shade(palette(), stale ? 0.9 : 0.7);
}

void HeatMap::draw_tile(QPainter& painter, const HeatLayout::Tile& tile) const {
  const Node& node = tile.node;
  const Gauge& gauge = node.*kind_.gauge;
  const Health health = node.health();
  const QColor text = draw_swatch(painter, tile.area, health, gauge);
  const QRectF inner = QRectF(tile.area).adjusted(5, 0, -3, 0);
  if (tiles_.label == HeatLayout::Label::name_and_value) {
    const QRectF upper(inner.left(), inner.center().y() - line(), inner.width(), line());
    const Gauge amount{Status::ok, gauge.free, {}, gauge.used};
    const QString free = gauge.free || gauge.used ? gauge_cell(amount, kind_.unit).text + " free" : "—";
    write(painter, upper, node.name, text);
    write(painter, upper.translated(0, line()),
          health == Health::ok && node.status == "ok" ? free : status_cell(node).text, text);
  } else if (tiles_.label == HeatLayout::Label::name) {
    write(painter, inner, health >= Health::warning ? status_cell(node).text.left(2) + node.name : node.name,
          text);
  } else if (health == Health::down) {
    // Larger than its neighbours, and outlined, so that it stands out among a thousand.
    const QRect area = tile.area.adjusted(-2, -2, 1, 1);
    painter.setPen(shade(palette(), 1));
    painter.setBrush(down_colour);
    painter.drawRect(area);
    const QRect cross = tile.area.adjusted(2, 2, -2, -2);
    painter.setPen(text);
    if (cross.width() > 4)
      painter.drawLines(
          QList<QLine>{{cross.topLeft(), cross.bottomRight()}, {cross.topRight(), cross.bottomLeft()}});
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
  show_text(QString(kind_.title) + ": none");
  const QRect scale = take(line() * 3).adjusted(0, 2, 0, -2);
  QLinearGradient gradient(scale.topLeft(), scale.topRight());
  for (const double share : {0.0, 1.0}) gradient.setColorAt(share, heat_colour(share, palette()));
  painter.fillRect(scale, gradient);
  show_text("all");
  const auto show_key = [&](const QString& words, Health health, Status status = Status::absent) {
    take(2);
    draw_swatch(painter, take(line()), health, {status});
    show_text(words);
  };
  show_key("down", Health::down);
  show_key("critical", Health::critical);
  show_key("warning", Health::warning);
  show_key("takes no work", Health::no_work);
  show_key("stale", Health::ok, Status::stale);
  show_key("not measured", Health::ok);
}

void HeatMap::resizeEvent(QResizeEvent* /*event*/) {
  lay_out();
}

void HeatMap::mouseReleaseEvent(QMouseEvent* event) {
  const QString id = node_at(event->pos());
  if (id.isEmpty() || event->button() != Qt::LeftButton) return;
  Q_EMIT chosen(id);
  Q_EMIT clicked(id);
}

void HeatMap::mouseDoubleClickEvent(QMouseEvent* event) {
  if (const QString id = node_at(event->pos()); !id.isEmpty()) Q_EMIT activated(id);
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
