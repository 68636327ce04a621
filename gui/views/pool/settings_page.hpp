// The Node view's page of settings, which an administrator can edit and apply.
#pragma once

#include "gui/views/poller.hpp"
#include "gui/views/table.hpp"

namespace blomers::gui {

class SettingsPage : public QWidget {
  Q_OBJECT

 public:
  explicit SettingsPage(Session& session);

  /// Drops the edits made for another node.
  void set_node(const QString& id);
  bool ready() const { return current_.answered(); }

 private:
  void show_settings();
  void apply();
  void show_state();

  Session& session_;
  QString node_;
  QString fault_;  ///< why the latest change was refused
  Poller<std::vector<Setting>> current_;
  SettingsModel settings_;

  QLineEdit* search_ = make_field("settings search", "Find a setting");
  QPushButton* reset_ = make_button("&Reset to default");
  QPushButton* discard_ = make_button("&Discard edits");
  QPushButton* apply_ = make_button("&Apply");
  Banner* banner_ = new Banner("settings state");
  Table* table_ = new Table("settings", settings_);
};

}  // namespace blomers::gui
