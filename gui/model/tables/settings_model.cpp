#include "gui/model/tables/settings_model.hpp"

#include <algorithm>

namespace blomers::gui {

void SettingsModel::set_settings(std::vector<Setting> settings) {
  settings_ = std::move(settings);
  changes_.removeIf([&](const SettingChanges::iterator& change) {
    return std::ranges::find(settings_, change.key(), &Setting::key) == settings_.end();
  });
  show_rows();
}

void SettingsModel::discard_changes() {
  changes_.clear();
  show_rows();
}

void SettingsModel::reset_to_default(const QString& key) {
  const auto setting = std::ranges::find(settings_, key, &Setting::key);
  if (!editable_ || setting == settings_.end()) return;
  changes_.remove(key);
  if (setting->overridden) changes_.insert(key, std::nullopt);
  show_rows();
}

Qt::ItemFlags SettingsModel::flags(const QModelIndex& index) const {
  return TableModel::flags(index).setFlag(Qt::ItemIsEditable, editable_ && index.column() == value_column);
}

bool SettingsModel::setData(const QModelIndex& index, const QVariant& value, int role) {
  if (role != Qt::EditRole || !flags(index).testFlag(Qt::ItemIsEditable)) return false;
  const Setting& setting = settings_[index.row()];
  const QString text = value.toString().trimmed();
  changes_.remove(setting.key);
  if (text != setting.value) changes_.insert(setting.key, text);
  show_rows();
  return true;
}

void SettingsModel::show_rows() {
  std::vector<Row> rows;
  for (const Setting& setting : settings_) {
    Cell value{setting.value};
    Cell state{setting.overridden ? "overridden" : ""};
    if (const auto change = changes_.constFind(setting.key); change != changes_.cend()) {
      value = {change->value_or(setting.value), *change ? Tone::warning : Tone::stale};
      state = {*change ? "not applied" : "to be reset", Tone::warning};
    }
    rows.push_back({setting.key, {{setting.key}, value, state, {setting.help}}});
  }
  replace(std::move(rows));
}

}  // namespace blomers::gui
