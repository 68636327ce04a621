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
  std::optional<double> used;  ///< a share, which is all that some devices give

  /// That is free.
  std::optional<double> share() const;
};

/// From best to worst.
enum class Health { ok, no_work, warning, critical, down };

struct NodeAlert {
  QString rule;
  QString message;
  bool critical = false;
};

struct Drain {
  double from = 0;
  std::optional<double> until;
  QString reason;
};

struct Node {
  QString id;  ///< unique in a list
  QString name;
  QString location;
  QString status;  ///< "ok", "down", "stale", "drained", "paused", "unreachable" or "conflict"
  QString error;
  QString system;
  std::optional<double> seen;
  Gauge cpu;
  Gauge memory;
  Gauge storage;
  Status network = Status::absent;
  std::optional<double> received;  ///< bytes a second
  std::optional<double> sent;
  bool monitored = false;          ///< it takes no work
  bool device = false;             ///< it is polled over SNMP
  Gauge gpus;                      ///< free ones are offered, and held by no task
  int tasks = 0;                   ///< of ours, that run there
  std::optional<NodeAlert> alert;  ///< its worst one that is not silenced
  std::vector<Drain> drains;       ///< present and coming

  Health health() const;
  /// Only then does what it has free count as free in the pool.
  bool takes_work() const { return status == "ok" && !monitored && error.isEmpty(); }
  /// Whether the latest report of a resource, such as "cpu", is up to date.
  bool is_fresh(const QString& resource) const;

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

inline constexpr std::array<GaugeKind, 4> gauge_kinds{{{"Cores free", &Node::cpu, Unit::cores},
                                                       {"Memory free", &Node::memory, Unit::bytes},
                                                       {"Disk free", &Node::storage, Unit::bytes},
                                                       {"GPUs free", &Node::gpus, Unit::count}}};

/// "3.5 of 8", or a dash if it is not known, in a tone that tells stale and absent from zero.
Cell gauge_cell(const Gauge& gauge, Unit unit);
/// Its status and its worst alert, with a sign that tells its health without colour.
Cell status_cell(const Node& node);
/// What is wrong with it, and why it takes no work; one sentence each.
QStringList remarks_on(const Node& node);

/// Several lines, for a tooltip.
QString describe(const Node& node);

/// "12 nodes (1 down, 2 with a problem)".
QString summarise_health(const std::vector<Node>& nodes);
/// "12 nodes (1 down), 80 of 96 cores and 310 GiB of memory free". Only nodes that take work count as free.
QString summarise(const std::vector<Node>& nodes);

/// In natural order.
std::vector<Node> sorted_by_name(const std::vector<Node>& nodes);

QString nodes_csv(const std::vector<Node>& nodes);

}  // namespace blomers::gui
