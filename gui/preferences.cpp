#include "gui/preferences.hpp"

#include <QHeaderView>
#include <QSplitter>
#include <QTabWidget>

namespace blomers::gui {
namespace {

template <class Widget, class Visit>
void for_each_named(const QWidget& window, Visit visit) {
  for (Widget* widget : window.findChildren<Widget*>()) {
    if (!widget->objectName().isEmpty()) visit(*widget, "layout/" + widget->objectName().replace(' ', '_'));
  }
}

}  // namespace

Preferences::Preferences(const QString& file) {
  if (!file.isEmpty()) settings_.emplace(file, QSettings::IniFormat);
}

std::vector<Address> Preferences::addresses() const {
  std::vector<Address> addresses;
  for (int index = 0;; ++index) {
    const QString group = QString("connections/%1/").arg(index);
    Address address{read(group + "server").toString(), read(group + "agents").toStringList()};
    if (address.empty()) return addresses;
    addresses.push_back(std::move(address));
  }
}

void Preferences::remember(const Address& address) {
  constexpr std::size_t most = 8;
  std::vector<Address> all = addresses();
  std::erase_if(
      all, [&](const Address& old) { return old.server == address.server && old.agents == address.agents; });
  all.insert(all.begin(), address);
  for (std::size_t index = 0; index < std::min(all.size(), most); ++index) {
    write(QString("connections/%1/server").arg(index), all[index].server);
    write(QString("connections/%1/agents").arg(index), all[index].agents);
  }
}

void Preferences::save_layout(const QWidget& window) {
  const auto save = [this](auto& widget, const QString& key) { write(key, widget.saveState()); };
  write("layout/window", window.saveGeometry());
  for_each_named<QSplitter>(window, save);
  for_each_named<QHeaderView>(window, save);
  for_each_named<QTabWidget>(window,
                             [this](auto& tabs, const QString& key) { write(key, tabs.currentIndex()); });
}

void Preferences::restore_layout(QWidget& window) const {
  const auto restore = [this](auto& widget, const QString& key) {
    widget.restoreState(read(key).toByteArray());
  };
  window.restoreGeometry(read("layout/window").toByteArray());
  for_each_named<QSplitter>(window, restore);
  for_each_named<QHeaderView>(window, restore);
  for_each_named<QTabWidget>(
      window, [this](auto& tabs, const QString& key) { tabs.setCurrentIndex(read(key).toInt()); });
}

QVariant Preferences::read(const QString& key) const {
  return settings_ ? settings_->value(key) : QVariant();
}

void Preferences::write(const QString& key, const QVariant& value) {
  if (settings_) settings_->setValue(key, value);
}

}  // namespace blomers::gui
