#include "gui/model/tables/node.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace blomers::gui {

std::optional<double> Gauge::share() const {
  if (!free || !total || *total <= 0) return used ? std::optional(1 - std::clamp(*used, 0.0, 1.0)) : used;
  return std::clamp(*free / *total, 0.0, 1.0);
}

Health Node::health() const {
  if (status == "down" || status == "unreachable" || status == "conflict") return Health::down;
  if (alert) return alert->critical ? Health::critical : Health::warning;
  if (status == "ok" && !monitored && !error.isEmpty()) return Health::warning;
  return takes_work() || status == "stale" ? Health::ok : Health::no_work;
}

bool Node::is_fresh(const QString& resource) const {
  const Status latest = resource == "cpu"       ? cpu.status
                        : resource == "memory"  ? memory.status
                        : resource == "storage" ? storage.status
                        : resource == "network" ? network
                                                : Status::ok;
  return latest == Status::ok && status != "stale" && health() != Health::down;
}

void Node::mark_stale(const QString& cause) {
  if (status == "unreachable") return;
  if (status != "down") status = "stale";
  error = cause;
  for (Status* part : {&cpu.status, &memory.status, &storage.status, &gpus.status, &network}) {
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
  if (!gauge.free && !gauge.used) return {.text = "—", .tone = Tone::absent, .hint = "Not measured"};
  QString text =
      gauge.free ? format_value(unit == Unit::cores ? std::round(*gauge.free * 10) / 10 : *gauge.free, unit)
                 : format_value(*gauge.share(), Unit::share);
  if (gauge.free && gauge.total) text += " of " + format_value(*gauge.total, unit);
  if (gauge.status == Status::ok) return {text, Tone::plain, gauge.free, gauge.share()};
  return {'(' + text + ')', Tone::stale, gauge.free, {}, "Stale: the last known value was " + text};
}

Cell status_cell(const Node& node) {
  constexpr std::array signs{"● ", "○ ", "▲ ", "◆ ", "✕ "};
  constexpr std::array tones{Tone::good, Tone::absent, Tone::warning, Tone::bad, Tone::bad};
  const Health health = node.health();
  const auto rank = static_cast<std::size_t>(health);
  QStringList words;
  if (node.alert && health != Health::down) words << node.alert->rule;
  if (node.status != "ok") {
    words << node.status;
  } else if (words.isEmpty()) {
    words << (node.monitored ? "monitored" : node.takes_work() ? "ok" : "takes no work");
  }
  const bool unknown = node.status == "stale" && health == Health::ok;
  return {(unknown ? "? " : signs.at(rank)) + words.join(", "),
          unknown ? Tone::stale : tones.at(rank),
          -static_cast<double>(rank),
          {},
          remarks_on(node).join('\n')};
}

QStringList remarks_on(const Node& node) {
  QStringList remarks;
  const double now = node.seen.value_or(0);
  if (node.health() == Health::down || node.status == "paused") {
    remarks << capitalised(node.status) + (node.status == "paused" ? " " : ": ") + node.error;
  } else if (!node.error.isEmpty() && !node.monitored) {
    remarks << capitalised(node.error);
  }
  if (node.alert && node.alert->rule != "node-silent") remarks << node.alert->message;
  for (const Drain& drain : node.drains) {
    remarks << "Drained from " + format_time(drain.from, now) +
                   (drain.until ? " until " + format_time(*drain.until, now) : "") +
                   (drain.reason.isEmpty() ? "" : ": " + drain.reason);
  }
  return remarks;
}

QString describe(const Node& node) {
  QStringList lines{node.name + (node.location.isEmpty() ? "" : " at " + node.location) + "  " +
                    status_cell(node).text};
  lines << remarks_on(node);
  for (const GaugeKind& kind : gauge_kinds) {
    if (const Gauge& gauge = node.*kind.gauge; gauge.status != Status::absent)
      lines << QString("%1: %2").arg(kind.title, gauge_cell(gauge, kind.unit).text);
  }
  if (node.tasks > 0) lines << "Runs " + counted(node.tasks, "task");
  return lines.join('\n');
}

QString summarise_health(const std::vector<Node>& nodes) {
  const auto count = [&](Health health) { return std::ranges::count(nodes, health, &Node::health); };
  QStringList faults;
  if (const auto down = count(Health::down); down > 0) faults << QString("%1 down").arg(down);
  if (const auto troubled = count(Health::critical) + count(Health::warning); troubled > 0)
    faults << QString("%1 with a problem").arg(troubled);
  return counted(std::ssize(nodes), "node") + (faults.isEmpty() ? "" : " (" + faults.join(", ") + ')');
}

QString summarise(const std::vector<Node>& nodes) {
  double free_cores = 0;
  double cores = 0;
  double memory = 0;
  for (const Node& node : nodes) {
    if (!node.monitored) cores += node.cpu.total.value_or(0);
    if (!node.takes_work()) continue;
    if (node.memory.status == Status::ok) memory += node.memory.free.value_or(0);
    if (node.cpu.status == Status::ok) free_cores += node.cpu.free.value_or(0);
  }
  QString text = summarise_health(nodes);
  if (cores == 0) return text;
  return text + QString(", %1 of %2 cores and %3 of memory free")
                    .arg(format_value(std::round(free_cores * 10) / 10, Unit::cores),
                         format_value(cores, Unit::cores), format_value(memory, Unit::bytes));
}

std::vector<Node> sorted_by_name(const std::vector<Node>& nodes) {
  std::multimap<QString, const Node*> by_key;
  for (const Node& node : nodes) by_key.emplace(natural_key(node.name), &node);
  std::vector<Node> sorted;
  sorted.reserve(nodes.size());
  for (const auto& [key, node] : by_key) sorted.push_back(*node);
  return sorted;
}

QString nodes_csv(const std::vector<Node>& nodes) {
  QString text = csv_line({"node", "site", "status", "cores_free", "cores", "memory_free_bytes",
                           "memory_bytes", "disk_free_bytes", "disk_bytes", "gpus_free", "gpus", "alert"});
  for (const Node& node : nodes) {
    const QString status = node.status == "down" ? "stale" : node.status;  // as in JSON
    QStringList fields{csv_text(node.name), csv_text(node.location), csv_text(status)};
    for (const GaugeKind& kind : gauge_kinds)
      fields << csv_number((node.*kind.gauge).free) << csv_number((node.*kind.gauge).total);
    text += csv_line(fields << csv_text(node.alert ? node.alert->rule : ""));
  }
  return text;
}

}  // namespace blomers::gui
