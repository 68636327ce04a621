// An agent's settings, with the user's edits held apart until they are applied.
#pragma once

#include <QMap>

#include "gui/model/tables/table_model.hpp"

namespace blomers::gui {

struct Setting {
  QString key;
  QString value;
  QString help;
  bool overridden = false;  ///< changed at run time, not in the agent's file
};

/// New values by key. An empty optional removes the override.
using SettingChanges = QMap<QString, std::optional<QString>>;

class SettingsModel : public TableModel {
 public:
  static constexpr int value_column = 1;

  SettingsModel() : TableModel({"Setting", "Value", "State", "Meaning"}) {}

  /// Edits of keys that still exist are kept.
  void set_settings(std::vector<Setting> settings);
  void set_editable(bool editable) { editable_ = editable; }

  const SettingChanges& changes() const { return changes_; }
  void discard_changes();
  /// Asks for the value that the key would have without an override.
  void reset_to_default(const QString& key);

  Qt::ItemFlags flags(const QModelIndex& index) const override;
  bool setData(const QModelIndex& index, const QVariant& value, int role) override;

 private:
  void show_rows();

  std::vector<Setting> settings_;
  SettingChanges changes_;
  bool editable_ = false;
};

}  // namespace blomers::gui
