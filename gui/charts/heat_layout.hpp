// Where each node's tile goes in the heat map: grouped by location, at the largest size at which all fit.
#pragma once

#include <QRect>

#include "gui/model/tables/node.hpp"

namespace blomers::gui {

struct HeatLayout {
  struct Heading {
    QRect area;
    QString location;
    QString summary;
  };
  struct Tile {
    QRect area;
    Node node;
  };

  /// `line` is the height of a line of text. If the smallest tiles do not fit, `height` exceeds the room's.
  HeatLayout(const std::vector<Node>& nodes, QSize room, int line);

  const Tile* tile_at(QPoint point) const;
  /// The tile next to that of the node `id`, in a direction such as (0, 1); the first if there is no such
  /// node.
  const Tile* neighbour(const QString& id, QPoint direction) const;

  std::vector<Heading> headings;
  std::vector<Tile> tiles;
  int height = 0;
  bool labelled = false;  ///< whether a tile has room for a name and a value
};

}  // namespace blomers::gui
