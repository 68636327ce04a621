// The Pool view: every node and what it has free, as a heat map and as a table.
#pragma once

#include <QCheckBox>

#include "gui/charts/heat_map.hpp"
#include "gui/model/tables/pool_model.hpp"
#include "gui/views/view.hpp"

namespace blomers::gui {

class PoolView : public View {
  Q_OBJECT

 public:
  explicit PoolView(ViewContext& context);

  /// Colours the tiles by one of `gauge_kinds`, and sorts the table by it.
  void show_gauge(int index);
  bool ready() const override;

 Q_SIGNALS:
  void node_selected(const QString& id);

 protected:
  void showEvent(QShowEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void update_nodes();
  void look_for_software();
  void apply_filter();
  void show_filtered();
  void fit_map();

  PoolModel pool_;
  PoolFilter filter_{pool_};
  QStringList locations_;
  std::optional<QSet<QString>> with_software_;
  QString software_fault_;
  QTimer software_timer_;

  QLineEdit* name_ = make_field("name filter", "Name");
  QComboBox* location_ = make_combo("location filter", {"All locations"});
  QLineEdit* cores_ = make_field("cores filter", "Cores ≥");
  QLineEdit* memory_ = make_field("memory filter", "Memory ≥");
  QLineEdit* disk_ = make_field("disk filter", "Disk ≥");
  QLineEdit* software_ = make_field("software filter", "Software");
  Banner* fault_ = new Banner("filter fault");
  QCheckBox* problems_ = new QCheckBox("Only pro&blems");
  ElidedLabel* summary_ = new ElidedLabel("pool summary");
  QComboBox* gauge_ = make_combo("heat map resource");
  HeatMap* heat_map_ = new HeatMap("heat map", HeatMap::Legend::shown);
  QScrollArea* map_scroll_ = make_scrolled(heat_map_);
  Table* table_ = new Table("nodes", filter_);
  Notice* notice_ = nullptr;
};

}  // namespace blomers::gui
