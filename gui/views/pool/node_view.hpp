// The Node view: one node's activity, hardware, health, software, latest reports and settings.
#pragma once

#include <QTabWidget>

#include "gui/views/pool/activity_page.hpp"
#include "gui/views/pool/settings_page.hpp"
#include "gui/views/view.hpp"

namespace blomers::gui {

class NodeView : public View {
  Q_OBJECT

 public:
  explicit NodeView(ViewContext& context);

  /// By ID or name, as soon as the pool has it.
  void show_node(const QString& node);
  bool ready() const override;
  void reset_zoom() override { activity_->reset_span(); }

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void make_layout();
  void update_nodes();
  void switch_to(const QString& id);
  void show_state();
  void show_detail();
  void show_reports();
  void show_software_notice();

  QString wanted_;
  QString node_;
  QStringList listed_;  ///< IDs and names, to tell when the choice must be filled again
  TableModel hardware_{NodeDetail::hardware_titles()};
  TableModel health_{NodeDetail::health_titles()};
  TableModel software_{NodeDetail::software_titles()};

  QComboBox* choice_ = make_combo("node");
  ElidedLabel* state_ = new ElidedLabel("node state");
  QMenu* actions_ = new QMenu(this);
  Banner* fault_ = new Banner("node fault");
  QTabWidget* pages_ = new QTabWidget;
  ActivityPage* activity_ = new ActivityPage(context());
  QLineEdit* search_ = make_field("software search", "Find a package or a version");
  Table* packages_ = new Table("software", software_);
  QComboBox* resource_ = make_combo("report resource");
  QPlainTextEdit* report_ = make_text_view("report");
  SettingsPage* settings_ = new SettingsPage(session());
  Notice* notice_ = nullptr;

  Poller<NodeDetail> detail_;
  Poller<QMap<QString, QString>> reports_;
};

}  // namespace blomers::gui
