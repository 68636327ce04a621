// A sortable table whose columns fit its first rows, unless the user has sized them.
#pragma once

#include <QTableView>

#include "gui/model/tables/table_model.hpp"

namespace blomers::gui {

class Table : public QTableView {
  Q_OBJECT

 public:
  Table(const QString& name, SortedTable& rows);

  /// Empty if no row is selected.
  QString selected_key() const;
  void select_key(const QString& key);

 Q_SIGNALS:
  void selected(const QString& key);

 private:
  void widen_columns();

  bool sized_by_user_ = false;
};

}  // namespace blomers::gui
