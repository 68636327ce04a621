// One chart of the Graphs view, with the choice of its measure and of the items that it shows.
#pragma once

#include <QListWidget>
#include <QMenu>

#include "gui/charts/time_chart.hpp"
#include "gui/model/measures.hpp"
#include "gui/views/widgets.hpp"

namespace blomers::gui {

class GraphPanel : public TimeChart {
  Q_OBJECT

 public:
  /// Offers the measures of `group`, starting with the first.
  GraphPanel(const QString& group, Timeline& timeline);

  const Selection& selection() const { return selection_; }
  /// `notice` replaces the usual one for an empty chart.
  void show_histories(std::span<const NodeHistory* const> histories, const QString& notice);
  /// Whether one of the nodes has a series of one of its measures.
  bool has_series() const { return has_series_; }

 Q_SIGNALS:
  void selection_changed();

 private:
  void list_items();
  void choose_ticked_items();

  std::vector<const Measure*> measures_;
  Selection selection_;
  QStringList items_;  ///< that the nodes have
  QStringList shown_;
  bool has_series_ = false;

  QComboBox* choice_;
  QPushButton* picker_;
  QMenu* menu_ = new QMenu(this);
  QListWidget* list_ = new QListWidget;
  QWidget* controls_ = nullptr;
};

}  // namespace blomers::gui
