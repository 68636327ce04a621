// The Node view: one node's hardware, health, software, latest reports and settings.
#pragma once

#include <QTabWidget>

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

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void update_nodes();
  void switch_to(const QString& id);
  void fetch();
  void show_detail(Result<NodeDetail> result);
  void show_reports(Result<QMap<QString, QString>> result);
  void show_software_notice();

  QString wanted_;
  QString node_;
  QStringList listed_;  ///< IDs and names, to tell when the choice must be filled again
  int pending_ = 0;     ///< calls
  bool fetched_ = false;
  QString no_software_;
  QMap<QString, QString> reports_;
  TableModel hardware_{NodeDetail::hardware_titles()};
  TableModel health_{NodeDetail::health_titles()};
  TableModel software_{NodeDetail::software_titles()};

  QComboBox* choice_ = make_combo("node");
  QLabel* state_ = make_label();
  Banner* fault_ = new Banner("node fault");
  QTabWidget* pages_ = new QTabWidget;
  Table* packages_ = new Table("software", software_);
  QComboBox* resource_ = make_combo("report resource");
  QPlainTextEdit* report_ = make_text_view("report");
  SettingsPage* settings_ = new SettingsPage(session());
  Notice* notice_ = nullptr;
};

}  // namespace blomers::gui
