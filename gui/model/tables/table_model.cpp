#include "gui/model/tables/table_model.hpp"

#include <QSet>
#include <algorithm>

namespace blomers::gui {

Cell number_cell(std::optional<double> value, Unit unit) {
  return value ? Cell{format_value(*value, unit), Tone::plain, value} : Cell{"—", Tone::absent};
}

Cell time_cell(std::optional<double> time, double now) {
  return time ? Cell{format_time(*time, now), Tone::plain, time} : Cell{"—", Tone::absent};
}

std::vector<int> columns_titled(const QStringList& titles, const QStringList& wanted) {
  std::vector<int> columns;
  for (const QString& title : wanted) {
    if (titles.contains(title)) columns.push_back(static_cast<int>(titles.indexOf(title)));
  }
  return columns;
}

QString table_csv(const QStringList& titles, const std::vector<Row>& rows) {
  QString text = csv_line(titles);
  for (const Row& row : rows) {
    QStringList fields;
    for (const Cell& cell : row.cells) fields << csv_text(cell.text);
    text += csv_line(fields);
  }
  return text;
}

void TableModel::replace(std::vector<Row> rows) {
  Places places;
  for (Row& row : rows) {
    row.cells.resize(titles_.size());
    if (places.contains(row.key)) row.key += '\n' + QString::number(places.size());
    places.insert(row.key, static_cast<int>(places.size()));
  }
  if (rows == rows_) return;
  remove_all_but(places);
  append_new(rows);
  reorder(places);
  if (rows == rows_) return;
  rows_ = std::move(rows);
  Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
}

void TableModel::remove_all_but(const Places& places) {
  for (int last = rowCount() - 1; last >= 0; --last) {
    if (places.contains(rows_[last].key)) continue;
    int first = last;
    while (first > 0 && !places.contains(rows_[first - 1].key)) --first;
    beginRemoveRows({}, first, last);
    rows_.erase(rows_.begin() + first, rows_.begin() + last + 1);
    endRemoveRows();
    last = first;
  }
}

void TableModel::append_new(const std::vector<Row>& rows) {
  if (rows.size() == rows_.size()) return;
  QSet<QString> present;
  for (const Row& row : rows_) present.insert(row.key);
  beginInsertRows({}, rowCount(), static_cast<int>(rows.size()) - 1);
  std::ranges::copy_if(rows, std::back_inserter(rows_),
                       [&](const Row& row) { return !present.contains(row.key); });
  endInsertRows();
}

void TableModel::reorder(const Places& places) {
  const auto place_of = [&](const Row& row) { return places.value(row.key); };
  if (std::ranges::is_sorted(rows_, {}, place_of)) return;
  Q_EMIT layoutAboutToBeChanged();
  const QModelIndexList before = persistentIndexList();
  QModelIndexList after;
  for (const QModelIndex& held : before) after.push_back(index(place_of(rows_[held.row()]), held.column()));
  std::ranges::sort(rows_, {}, place_of);
  changePersistentIndexList(before, after);
  Q_EMIT layoutChanged();
}

int TableModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int TableModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(titles_.size());
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const Cell& cell = rows_[index.row()].cells[index.column()];
  switch (role) {
    case Qt::DisplayRole:
    case Qt::EditRole:
      return cell.text;
    case Qt::ToolTipRole:
      return plain_tooltip(cell.hint.isEmpty() ? cell.text : cell.hint);
    case key_role:
      return rows_[index.row()].key;
    case tone_role:
      return static_cast<int>(cell.tone);
    case share_role:
      return cell.share ? QVariant(*cell.share) : QVariant();
    default:
      return {};
  }
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
  return orientation == Qt::Horizontal && role == Qt::DisplayRole ? titles_.value(section) : QVariant();
}

SortedTable::SortedTable(TableModel& table) : table_(table) {
  setSourceModel(&table);
  setFilterKeyColumn(-1);
  setFilterCaseSensitivity(Qt::CaseInsensitive);
}

bool SortedTable::lessThan(const QModelIndex& left, const QModelIndex& right) const {
  const Cell& a = table_.rows()[left.row()].cells[left.column()];
  const Cell& b = table_.rows()[right.row()].cells[right.column()];
  // A value that is not known sorts below zero.
  if (a.order || b.order) return a.order < b.order;
  return a.text != b.text && natural_key(a.text) < natural_key(b.text);
}

}  // namespace blomers::gui
