// Where each node's tile goes in the heat map: at the largest size at which all fit.
// Nodes are grouped by location, and small groups lie side by side.
#pragma once

#include <QRect>

#include "gui/model/tables/node.hpp"

namespace blomers::gui {

struct HeatLayout {
  enum class Label { none, name, name_and_value };

  struct Heading {
    QRect area;
    QString location;
    QString summary;
    QString count;  ///< where the summary does not fit
  };
  struct Tile {
    QRect area;
    Node node;
  };

  /// `text` is the size of the longest name. If the smallest tiles do not fit, `height` exceeds the room's.
  HeatLayout(const std::vector<Node>& nodes, QSize room, QSize text);

  const Tile* tile_at(QPoint point) const;
  /// The tile next to that of the node `id`, in a direction such as (0, 1); the first if there is no such
  /// node.
  const Tile* neighbour(const QString& id, QPoint direction) const;

  std::vector<Heading> headings;
  std::vector<Tile> tiles;
  int height = 0;
  Label label = Label::none;  ///< what a tile has room for
};

}  // namespace blomers::gui
