#include "gui/model/tables/node.hpp"

#include <algorithm>
#include <cmath>

namespace blomers::gui {

std::optional<double> Gauge::share() const {
  if (!free || !total || *total <= 0) return std::nullopt;
  return std::clamp(*free / *total, 0.0, 1.0);
}

void Node::mark_stale(const QString& cause) {
  if (status == "unreachable") return;
  if (status != "down") status = "stale";
  error = cause;
  for (Status* part : {&cpu.status, &memory.status, &storage.status, &network}) {
    if (*part == Status::ok) *part = Status::stale;
  }
}

void Node::mark_down(const QString& cause) {
  if (status != "unreachable") status = "down";
  mark_stale(cause);
}

Cell gauge_cell(const Gauge& gauge, Unit unit) {
  if (gauge.status == Status::failed)
    return {.text = "failed", .tone = Tone::bad, .hint = "It could not be read"};
  if (!gauge.free) return {.text = "—", .tone = Tone::absent, .hint = "Not measured"};
  QString text = format_value(unit == Unit::cores ? std::round(*gauge.free * 10) / 10 : *gauge.free, unit);
  if (gauge.total) text += " of " + format_value(*gauge.total, unit);
  if (gauge.status == Status::ok) return {text, Tone::plain, gauge.free, gauge.share()};
  return {'(' + text + ')', Tone::stale, gauge.free, {}, "Stale: the last known value was " + text};
}

Cell status_cell(const Node& node) {
  if (node.status == "ok" && node.monitored)
    return {.text = "● monitored", .tone = Tone::good, .hint = node.error};
  if (node.status == "ok" && node.error.isEmpty()) return {.text = "● ok", .tone = Tone::good};
  if (node.status == "ok") return {.text = "▲ takes no work", .tone = Tone::warning, .hint = node.error};
  const bool temporary =
      node.status == "down" || node.status == "stale" || node.status == "drained" || node.status == "paused";
  return {.text = (temporary ? "▲ " : "✕ ") + node.status,
          .tone = temporary ? Tone::warning : Tone::bad,
          .hint = node.error};
}

QString describe(const Node& node) {
  QString text = node.name + (node.location.isEmpty() ? "" : " at " + node.location) + ": " + node.status;
  if (!node.error.isEmpty()) text += '\n' + node.error;
  for (const GaugeKind& kind : gauge_kinds)
    text += QString("\n%1: %2").arg(kind.title, gauge_cell(node.*kind.gauge, kind.unit).text);
  return text;
}

QString summarise(const std::vector<Node>& nodes) {
  double free_cores = 0;
  double cores = 0;
  double memory = 0;
  qsizetype not_ok = 0;
  for (const Node& node : nodes) {
    if (node.status != "ok") ++not_ok;
    if (node.monitored) continue;
    if (node.memory.status == Status::ok) memory += node.memory.free.value_or(0);
    if (node.cpu.status != Status::ok || !node.cpu.free) continue;
    free_cores += *node.cpu.free;
    cores += node.cpu.total.value_or(0);
  }
  QString text = counted(std::ssize(nodes), "node");
  if (not_ok > 0) text += QString(" (%1 not ok)").arg(not_ok);
  if (cores == 0) return text;
  return text + QString(", %1 of %2 cores and %3 of memory free")
                    .arg(format_value(std::round(free_cores * 10) / 10, Unit::cores),
                         format_value(cores, Unit::cores), format_value(memory, Unit::bytes));
}

QString nodes_csv(const std::vector<Node>& nodes) {
  QString text = csv_line({"node", "site", "status", "cores_free", "cores", "memory_free_bytes",
                           "memory_bytes", "disk_free_bytes", "disk_bytes"});
  for (const Node& node : nodes) {
    const QString status = node.status == "down" ? "stale" : node.status;  // as in JSON
    QStringList fields{csv_text(node.name), csv_text(node.location), csv_text(status)};
    for (const GaugeKind& kind : gauge_kinds)
      fields << csv_number((node.*kind.gauge).free) << csv_number((node.*kind.gauge).total);
    text += csv_line(fields);
  }
  return text;
}

}  // namespace blomers::gui
