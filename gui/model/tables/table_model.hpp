// Rows of ready-made cells as a Qt model that keeps its selection through each refresh.
#pragma once

#include <QAbstractTableModel>
#include <QSortFilterProxyModel>
#include <QStringList>
#include <optional>
#include <vector>

#include "gui/model/format.hpp"

namespace blomers::gui {

/// What kind of value a cell holds. Views choose the colours.
enum class Tone { plain, absent, stale, good, warning, bad };

struct Cell {
  QString text;
  Tone tone = Tone::plain;
  std::optional<double> order;  ///< what it sorts by, if not by its text
  std::optional<double> share;  ///< the length of a bar behind the text, from 0 to 1
  QString hint;                 ///< plain text

  friend bool operator==(const Cell&, const Cell&) = default;
};

struct Row {
  QString key;  ///< identifies it across refreshes
  std::vector<Cell> cells;

  friend bool operator==(const Row&, const Row&) = default;
};

// Each is a dash if its value is not known.
Cell number_cell(std::optional<double> value, Unit unit);
Cell time_cell(std::optional<double> time, double now);

std::vector<int> columns_titled(const QStringList& titles, const QStringList& wanted);

QString table_csv(const QStringList& titles, const std::vector<Row>& rows);

class TableModel : public QAbstractTableModel {
 public:
  enum Role { key_role = Qt::UserRole, tone_role, share_role };

  explicit TableModel(QStringList titles) : titles_(std::move(titles)) {}

  /// Removes, inserts, moves and changes rows until they are `rows`. It never resets.
  void replace(std::vector<Row> rows);
  const std::vector<Row>& rows() const { return rows_; }

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  using Places = QHash<QString, int>;
  void remove_all_but(const Places& places);
  void append_new(const std::vector<Row>& rows);
  void reorder(const Places& places);

  QStringList titles_;
  std::vector<Row> rows_;
};

/// Sorts a TableModel by value, with names in natural order, and searches its text.
class SortedTable : public QSortFilterProxyModel {
 public:
  explicit SortedTable(TableModel& table);

 protected:
  bool lessThan(const QModelIndex& left, const QModelIndex& right) const override;

 private:
  const TableModel& table_;
};

}  // namespace blomers::gui
