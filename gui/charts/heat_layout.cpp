#include "gui/charts/heat_layout.hpp"

#include <algorithm>
#include <map>

namespace blomers::gui {
namespace {

using NodesByLocation = std::map<std::pair<QString, QString>, std::vector<Node>>;

int tiles_across(QSize tile, int width) {
  return std::max(1, width / tile.width());
}

QSize largest_tile(const NodesByLocation& locations, QSize room, int line, int heading) {
  constexpr int smallest = 8;
  const auto fits = [&](QSize tile) {
    const int across = tiles_across(tile, room.width());
    qsizetype height = 0;
    for (const auto& [location, nodes] : locations)
      height += heading + (std::ssize(nodes) + across - 1) / across * tile.height();
    return height <= room.height();
  };
  if (const QSize labelled(line * 9, line * 2 + 12); fits(labelled)) return labelled;
  int side = line * 2;
  while (side > smallest && !fits({side, side})) --side;
  return {side, side};
}

}  // namespace

HeatLayout::HeatLayout(const std::vector<Node>& nodes, QSize room, int line) {
  NodesByLocation locations;
  for (const Node& node : nodes) locations[{natural_key(node.location), node.location}].push_back(node);
  const int heading = line + 8;
  const QSize pitch = largest_tile(locations, room, line, heading);
  const int across = tiles_across(pitch, room.width());
  const int gap = pitch.height() > 20 ? 3 : pitch.height() > 11 ? 2 : 1;
  labelled = pitch.width() > pitch.height();
  for (const auto& [location, members] : locations) {
    headings.push_back({{0, height, room.width(), heading}, location.second, summarise(members)});
    height += heading;
    int count = 0;
    for (const Node& node : members) {
      const QPoint corner(count % across * pitch.width(), height + count / across * pitch.height());
      tiles.push_back({{corner, pitch - QSize(gap, gap)}, node});
      ++count;
    }
    height += (count + across - 1) / across * pitch.height();
  }
}

const HeatLayout::Tile* HeatLayout::tile_at(QPoint point) const {
  const auto found = std::ranges::find_if(tiles, [&](const Tile& tile) { return tile.area.contains(point); });
  return found != tiles.end() ? &*found : nullptr;
}

const HeatLayout::Tile* HeatLayout::neighbour(const QString& id, QPoint direction) const {
  if (tiles.empty()) return nullptr;
  const auto from = std::ranges::find(tiles, id, [](const Tile& tile) { return tile.node.id; });
  if (from == tiles.end()) return tiles.data();
  if (direction.y() == 0)
    return &tiles[std::clamp<std::ptrdiff_t>(from - tiles.begin() + direction.x(), 0, std::ssize(tiles) - 1)];
  return &*std::ranges::min_element(tiles, {}, [&](const Tile& tile) {
    const QPoint step = tile.area.topLeft() - from->area.topLeft();
    return std::tuple(step.y() * direction.y() <= 0, std::abs(step.y()), std::abs(step.x()));
  });
}

}  // namespace blomers::gui
