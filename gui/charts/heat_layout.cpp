#include "gui/charts/heat_layout.hpp"

#include <algorithm>
#include <map>

namespace blomers::gui {
namespace {

using NodesByLocation = std::map<std::pair<QString, QString>, std::vector<Node>>;

struct TileSize {
  QSize pitch;
  HeatLayout::Label label;
};

/// From the largest down.
std::vector<TileSize> tile_sizes(QSize text) {
  using enum HeatLayout::Label;
  constexpr int smallest = 6;
  const int line = text.height();
  const int named = std::min(text.width(), line * 9) + line + 14;  // with a sign before the name
  std::vector<TileSize> sizes{{{std::max(named, line * 9), line * 2 + 14}, name_and_value},
                              {{std::max(named, line * 6), line * 2 + 10}, name_and_value},
                              {{named, line + 9}, name},
                              {{named - 6, line + 3}, name}};
  for (int side = line * 2; side >= smallest; --side) sizes.push_back({{side, side}, none});
  return sizes;
}

/// The area of each location, with its heading.
std::vector<QRect> pack_locations(const NodesByLocation& locations, QSize pitch, int width, QSize heading) {
  const int spacing = heading.height();
  const int most_across = std::max(1, width / pitch.width());
  std::vector<QRect> areas;
  QPoint corner;
  int bottom = 0;
  for (const auto& [location, nodes] : locations) {
    const int count = static_cast<int>(nodes.size());
    const int rows = (count + most_across - 1) / most_across;
    const QSize size(std::min(std::max(count * pitch.width(), heading.width()), width),
                     heading.height() + rows * pitch.height());
    if (corner.x() + size.width() > width) corner = {0, bottom};
    areas.emplace_back(corner, size);
    bottom = std::max(bottom, corner.y() + size.height());
    corner.rx() += size.width() + spacing;
  }
  return areas;
}

int height_of(const std::vector<QRect>& areas) {
  int height = 0;
  for (const QRect& area : areas) height = std::max(height, area.bottom() + 1);
  return height;
}

}  // namespace

HeatLayout::HeatLayout(const std::vector<Node>& nodes, QSize room, QSize text) {
  NodesByLocation locations;
  for (const Node& node : nodes) locations[{natural_key(node.location), node.location}].push_back(node);
  const bool headed = locations.size() > 1 || (!nodes.empty() && !nodes.front().location.isEmpty());
  const QSize heading(text.height() * 5, headed ? text.height() + 5 : 0);
  const std::vector<TileSize> sizes = tile_sizes(text);
  const TileSize size = *std::find_if(sizes.begin(), sizes.end() - 1, [&](const TileSize& tried) {
    return height_of(pack_locations(locations, tried.pitch, room.width(), heading)) <= room.height();
  });
  const std::vector<QRect> areas = pack_locations(locations, size.pitch, room.width(), heading);
  const QSize pitch = size.pitch;
  const int across = std::max(1, room.width() / pitch.width());
  const int gap = pitch.height() > 20 ? 3 : pitch.height() > 11 ? 2 : 1;
  label = size.label;
  height = height_of(areas);
  auto area = areas.begin();
  for (const auto& [location, members] : locations) {
    if (headed)
      headings.push_back({{area->topLeft(), QSize(area->width(), heading.height())},
                          location.second,
                          summarise(members),
                          counted(std::ssize(members), "node")});
    for (int index = 0; const Node& node : members) {
      const QPoint offset(index % across * pitch.width(), heading.height() + index / across * pitch.height());
      tiles.push_back({{area->topLeft() + offset, pitch - QSize(gap, gap)}, node});
      ++index;
    }
    ++area;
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
