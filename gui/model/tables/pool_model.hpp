// The pool as a table, and the filter that narrows it.
#pragma once

#include <QHash>
#include <QSet>

#include "gui/model/tables/node.hpp"

namespace blomers::gui {

QStringList pool_titles();

class PoolModel : public TableModel {
 public:
  PoolModel();

  void set_nodes(const std::vector<Node>& nodes, double now);
  const Node& node(int row) const { return *nodes_.constFind(rows()[row].key); }
  /// In natural order.
  QStringList locations() const;

 private:
  QHash<QString, Node> nodes_;
};

struct PoolCriteria {
  QString name;  ///< a part of it
  std::optional<QString> location;
  double cores = 0;  ///< the minimum free; only fresh values of nodes that take work pass
  double memory = 0;
  double disk = 0;
  std::optional<QSet<QString>> ids;  ///< of the nodes that have the software asked for
  bool only_problems = false;
};

class PoolFilter : public SortedTable {
 public:
  explicit PoolFilter(PoolModel& pool) : SortedTable(pool), pool_(pool) {}

  void set_criteria(PoolCriteria criteria);
  /// The nodes that pass, in the table's order.
  std::vector<Node> nodes() const;

 protected:
  bool filterAcceptsRow(int row, const QModelIndex& parent) const override;

 private:
  const PoolModel& pool_;
  PoolCriteria criteria_;
};

}  // namespace blomers::gui
