// The Pool view: every node and what it has free, as a heat map and as a table.
#pragma once

#include "gui/charts/heat_map.hpp"
#include "gui/model/tables/pool_model.hpp"
#include "gui/views/view.hpp"

namespace blomers::gui {

class PoolView : public View {
  Q_OBJECT

 public:
  explicit PoolView(ViewContext& context);

  bool ready() const override;

 Q_SIGNALS:
  void node_selected(const QString& id);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void update_nodes();
  void look_for_software();
  void apply_filter();
  void show_filtered();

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
  QLabel* summary_ = make_label();
  HeatMap* heat_map_ = new HeatMap;
  Table* table_ = new Table("nodes", filter_);
  Notice* notice_ = nullptr;
};

}  // namespace blomers::gui
