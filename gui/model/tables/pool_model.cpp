#include "gui/model/tables/pool_model.hpp"

#include <algorithm>
#include <cmath>

namespace blomers::gui {
namespace {

Cell traffic_cell(const Node& node) {
  if (!node.received || !node.sent) return gauge_cell({node.network}, Unit::bytes_per_second);
  const QString text = QString("↓ %1  ↑ %2")
                           .arg(format_value(*node.received, Unit::bytes_per_second),
                                format_value(*node.sent, Unit::bytes_per_second));
  const bool fresh = node.network == Status::ok;
  return {fresh ? text : '(' + text + ')', fresh ? Tone::plain : Tone::stale, *node.received + *node.sent};
}

Cell seen_cell(const Node& node, double now) {
  if (!node.seen) return {"never", Tone::absent};
  const double age = std::round(now - *node.seen);
  return {age < 1 ? "now" : format_value(age, Unit::seconds) + " ago", Tone::plain, age};
}

/// Dimmed on a node that takes no work, since no job can have it.
Cell free_cell(const Node& node, const Gauge& gauge, Unit unit) {
  Cell cell = gauge_cell(gauge, unit);
  if (cell.tone == Tone::plain && !node.takes_work()) cell = {cell.text, Tone::absent, cell.order};
  return cell;
}

bool has_free(const Node& node, const Gauge& gauge, double least) {
  return least <= 0 || (node.takes_work() && gauge.status == Status::ok && gauge.free >= least);
}

}  // namespace

QStringList pool_titles() {
  return {"Node",      "Location", "Status",  "Cores free", "Memory free", "Disk free",
          "GPUs free", "Tasks",    "Network", "Last seen",  "System"};
}

PoolModel::PoolModel() : TableModel(pool_titles()) {}

void PoolModel::set_nodes(const std::vector<Node>& nodes, double now) {
  // The filter looks rows up while they come and go, so the old nodes stay until the change is over.
  QHash<QString, Node> latest;
  std::vector<Row> rows;
  for (const Node& node : nodes) {
    if (latest.contains(node.id)) continue;
    latest.insert(node.id, node);
    rows.push_back({node.id,
                    {{node.name},
                     {node.location},
                     status_cell(node),
                     free_cell(node, node.cpu, Unit::cores),
                     free_cell(node, node.memory, Unit::bytes),
                     free_cell(node, node.storage, Unit::bytes),
                     free_cell(node, node.gpus, Unit::count),
                     {node.tasks > 0 ? QString::number(node.tasks) : "", Tone::plain, node.tasks},
                     traffic_cell(node),
                     seen_cell(node, now),
                     {node.system}}});
  }
  nodes_.insert(latest);
  replace(std::move(rows));
  nodes_ = std::move(latest);
}

QStringList PoolModel::locations() const {
  QStringList locations;
  for (const Node& node : nodes_) locations.push_back(node.location);
  locations.removeDuplicates();
  std::ranges::sort(locations, {}, natural_key);
  return locations;
}

void PoolFilter::set_criteria(PoolCriteria criteria) {
  criteria_ = std::move(criteria);
  invalidateFilter();
}

std::vector<Node> PoolFilter::nodes() const {
  std::vector<Node> passing;
  passing.reserve(rowCount());
  for (int row = 0; row < rowCount(); ++row) passing.push_back(pool_.node(mapToSource(index(row, 0)).row()));
  return passing;
}

bool PoolFilter::filterAcceptsRow(int row, const QModelIndex& /*parent*/) const {
  const Node& node = pool_.node(row);
  return node.name.contains(criteria_.name, Qt::CaseInsensitive) &&
         (!criteria_.only_problems || node.health() >= Health::warning) &&
         (!criteria_.location || node.location == *criteria_.location) &&
         has_free(node, node.cpu, criteria_.cores) && has_free(node, node.memory, criteria_.memory) &&
         has_free(node, node.storage, criteria_.disk) && (!criteria_.ids || criteria_.ids->contains(node.id));
}

}  // namespace blomers::gui
