// A sortable table whose columns fit its first rows, unless the user has sized them.
#pragma once

#include <QMenu>
#include <QTableView>

#include "gui/views/widgets.hpp"

namespace blomers::gui {

class Table : public QTableView {
  Q_OBJECT

 public:
  Table(const QString& name, TableModel& rows);
  /// For rows that have a filter of their own.
  Table(const QString& name, SortedTable& rows);

  /// Empty if no row is selected.
  QString selected_key() const;
  void select_key(const QString& key);
  /// Fits the table to its width, mostly at the cost of this column. The `optional` columns are hidden, in
  /// their order, while the table is too narrow.
  void stretch_column(int column, std::vector<int> optional = {});
  /// For a column that is not optional.
  void show_column(int column, bool shown);
  /// A single click then opens a row, as on a web page.
  void open_on_click();
  void search(const QString& text) { rows_.setFilterFixedString(text); }
  void show_notice(const QString& text) { notice_->show_text(text); }

 Q_SIGNALS:
  void selected(const QString& key);
  /// By a double click or Return.
  void opened(const QString& key);
  /// Entries for the row `key` may be added to `menu` before it opens.
  void menu_wanted(QMenu* menu, const QString& key);

 protected:
  void contextMenuEvent(QContextMenuEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  /// The titles, then the rows in the order shown.
  QString csv() const;
  void widen_columns();
  /// No column is cut to less than this width, except the stretched one.
  /// Of the columns that are shown, if none is wider than its limit.
  int width_within(int limit, int stretched_limit) const;
  void hide_optional_columns();
  void fit_columns();

  SortedTable& rows_;
  Notice* notice_ = nullptr;
  int stretched_ = -1;
  std::vector<int> optional_;
  std::vector<int> needed_;  ///< the width of each column's longest text so far
  bool sized_by_user_ = false;
};

}  // namespace blomers::gui
