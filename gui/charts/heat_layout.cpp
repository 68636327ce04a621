#include "gui/charts/heat_layout.hpp"

#include <algorithm>
#include <map>

namespace blomers::gui {
namespace {

using NodesByLocation = std::map<std::pair<QString, QString>, std::vector<Node>>;

struct TileStyle {
  enum class Headings { above, in_line, none };

  QSize pitch;
  HeatLayout::Label label;
  Headings headings;
};

/// In order of preference. Names count for more than headings of their own do.
std::vector<TileStyle> tile_styles(QSize text, bool has_locations) {
  using Label = HeatLayout::Label;
  using enum TileStyle::Headings;
  const int line = text.height();
  const int named = std::min(text.width(), line * 9) + line + 12;  // with a sign before the name
  const TileStyle::Headings usual = has_locations ? above : none;
  const TileStyle::Headings compact = has_locations ? in_line : none;
  std::vector<TileStyle> styles{{{std::max(named, line * 9), line * 2 + 14}, Label::name_and_value, usual},
                                {{std::max(named, line * 6), line * 2 + 10}, Label::name_and_value, usual},
                                {{named, line + 9}, Label::name, usual},
                                {{named, line + 9}, Label::name, compact},
                                {{named - 6, line + 4}, Label::name, compact}};
  for (int side = line * 2; side >= 9; --side) styles.push_back({{side, side}, Label::none, usual});
  for (int side = line; side >= 5; --side) styles.push_back({{side, side}, Label::none, none});
  return styles;
}

/// For each location its heading, and for each node the corner of its tile.
struct Arrangement {
  std::vector<QRect> headings;
  std::vector<QPoint> corners;
  int height = 0;
};

/// Each location goes on the first shelf that has room for it.
Arrangement arrange_on_shelves(const NodesByLocation& locations, QSize pitch, int width, int line) {
  const int heading = line + 5;
  const int across = std::max(1, width / pitch.width());
  Arrangement all;
  std::vector<QPoint> shelves;  // where the free part of each begins
  for (const auto& [location, nodes] : locations) {
    const int count = static_cast<int>(nodes.size());
    const int title =
        std::clamp(static_cast<int>(location.second.size()) * line * 3 / 5, line * 6, line * 14);
    const int length = std::min(std::max(count * pitch.width(), title), width);
    auto shelf = std::ranges::find_if(shelves, [&](QPoint free) { return free.x() + length <= width; });
    if (shelf == shelves.end()) {
      shelf = shelves.emplace(shelf, 0, all.height);
      all.height += heading + (count + across - 1) / across * pitch.height();
    }
    all.headings.emplace_back(*shelf, QSize(length, heading));
    for (int index = 0; index < count; ++index)
      all.corners.push_back(
          *shelf + QPoint(index % across * pitch.width(), heading + index / across * pitch.height()));
    shelf->rx() += length + line;
  }
  return all;
}

/// One run of cells, which wraps as text does. A heading takes one cell.
Arrangement arrange_in_line(const NodesByLocation& locations, QSize pitch, int width, bool headed) {
  const int across = std::max(1, width / pitch.width());
  Arrangement all;
  int cells = 0;
  const auto take_cell = [&] {
    const QPoint corner(cells % across * pitch.width(), cells / across * pitch.height());
    ++cells;
    all.height = corner.y() + pitch.height();
    return corner;
  };
  for (const auto& [location, nodes] : locations) {
    if (headed) all.headings.emplace_back(take_cell(), pitch - QSize(2, 2));
    std::generate_n(std::back_inserter(all.corners), nodes.size(), take_cell);
  }
  return all;
}

}  // namespace

HeatLayout::HeatLayout(const std::vector<Node>& nodes, QSize room, QSize text) {
  NodesByLocation locations;
  for (const Node& node : nodes) locations[{natural_key(node.location), node.location}].push_back(node);
  const auto arrange = [&](const TileStyle& style) {
    return style.headings == TileStyle::Headings::above
               ? arrange_on_shelves(locations, style.pitch, room.width(), text.height())
               : arrange_in_line(locations, style.pitch, room.width(),
                                 style.headings != TileStyle::Headings::none);
  };
  const std::vector<TileStyle> styles = tile_styles(
      text, std::ranges::any_of(nodes, [](const Node& node) { return !node.location.isEmpty(); }));
  TileStyle style = *std::find_if(styles.begin(), styles.end() - 1, [&](const TileStyle& tried) {
    return arrange(tried).height <= room.height();
  });
  // Long names get the width that is left over in a row.
  if (style.label != Label::none) {
    TileStyle wider = style;
    const int across = std::max(1, room.width() / style.pitch.width());
    wider.pitch.setWidth(
        std::max(style.pitch.width(), std::min(room.width() / across, text.width() + text.height() + 12)));
    if (arrange(wider).height <= room.height()) style = wider;
  }
  const Arrangement places = arrange(style);
  const int gap = style.pitch.height() > 20 ? 3 : style.pitch.height() > 11 ? 2 : 1;
  label = style.label;
  height = places.height;
  for (auto& [location, members] : locations) {
    if (!places.headings.empty())
      headings.push_back({places.headings[headings.size()], location.second, summarise(members),
                          counted(std::ssize(members), "node")});
    for (Node& node : members)
      tiles.push_back({{places.corners[tiles.size()], style.pitch - QSize(gap, gap)}, std::move(node)});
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
