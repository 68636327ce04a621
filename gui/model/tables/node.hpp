// A node of the pool, and what it has free.
#pragma once

#include <QString>
#include <array>
#include <optional>
#include <vector>

#include "gui/model/format.hpp"
#include "gui/model/tables/table_model.hpp"
#include "reports/resource.hpp"

namespace blomers::gui {

using reports::Status;

/// What is free of one resource, in cores or bytes.
struct Gauge {
  Status status = Status::absent;
  std::optional<double> free;
  std::optional<double> total;

  std::optional<double> share() const;
};

struct Node {
  QString id;  ///< unique in a list
  QString name;
  QString location;
  QString status;  ///< "ok", "down", "stale", "drained", "unreachable" or "conflict"
  QString error;
  QString system;
  std::optional<double> seen;
  Gauge cpu;
  Gauge memory;
  Gauge storage;
  Status network = Status::absent;
  std::optional<double> received;  ///< bytes a second
  std::optional<double> sent;
  bool monitored = false;  ///< it takes no work

  /// Its values are only the last known, though its agent may be well.
  void mark_stale(const QString& cause);
  /// Its agent is not heard, so its values are stale too.
  void mark_down(const QString& cause);
};

/// One of a node's gauges, for views that let the user choose.
struct GaugeKind {
  const char* title;
  Gauge Node::*gauge;
  Unit unit;
};

inline constexpr std::array<GaugeKind, 3> gauge_kinds{{{"Cores free", &Node::cpu, Unit::cores},
                                                       {"Memory free", &Node::memory, Unit::bytes},
                                                       {"Disk free", &Node::storage, Unit::bytes}}};

/// "3.5 of 8", or a dash if it is not known, in a tone that tells stale and absent from zero.
Cell gauge_cell(const Gauge& gauge, Unit unit);
Cell status_cell(const Node& node);

/// Several lines, for a tooltip.
QString describe(const Node& node);

/// "12 nodes (1 not ok), 80 of 96 cores and 310 GiB of memory free". Only fresh values count, and no
/// monitored node's.
QString summarise(const std::vector<Node>& nodes);

QString nodes_csv(const std::vector<Node>& nodes);

}  // namespace blomers::gui
