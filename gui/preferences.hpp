// What the window remembers between runs: connections, theme and layout. Never a token.
#pragma once

#include <QSettings>
#include <QWidget>

#include "gui/model/access.hpp"

namespace blomers::gui {

class Preferences {
 public:
  /// Without a file, nothing is remembered.
  explicit Preferences(const QString& file = {});

  /// The latest first.
  std::vector<Address> addresses() const;
  void remember(const Address& address);

  QString theme() const { return read("theme").toString(); }
  void set_theme(const QString& theme) { write("theme", theme); }

  /// The window's geometry, and the state of each named splitter, table header and tab widget in it.
  void save_layout(const QWidget& window);
  void restore_layout(QWidget& window) const;

 private:
  QVariant read(const QString& key) const;
  void write(const QString& key, const QVariant& value);

  std::optional<QSettings> settings_;
};

}  // namespace blomers::gui
