// The real window on a display of its own, with functions that read and drive it as a user would.
#pragma once

#include <gtest/gtest.h>

#include <QApplication>
#include <QTest>

#include "gui/window.hpp"
#include "tests/support/folder.hpp"
#include "tests/support/process.hpp"

namespace blomers::gui {

/// An X server, and a home without settings or identity.
class Screen {
 public:
  Screen();

  const std::vector<std::string>& environment() const { return environment_; }
  const test::ScratchFolder& home() const { return home_; }

 private:
  test::ScratchFolder home_;
  test::Process server_;
  std::vector<std::string> environment_;
};

/// Of the user who runs the tests.
QString own_name();

class Desktop : public testing::Test {
 protected:
  Desktop();

  Window& window() { return *window_; }
  const test::ScratchFolder& home() const { return screen_.home(); }
  /// Closes the window, and opens another with what it remembered.
  void start_again();

  /// Processes the window's events until `condition` holds.
  [[nodiscard]] static bool wait_until(const std::function<bool()>& condition);
  /// Whether the label, text view or table `name` comes to show `part`.
  [[nodiscard]] testing::AssertionResult shows(const QString& name, const QString& part);
  /// Empty if it is hidden. A table is a line a row, with "|" between cells.
  QString text_of(const QString& name);

  /// A visible one, if there is one.
  template <class Widget>
  Widget& find(const QString& name) {
    const QList<Widget*> all = window_->findChildren<Widget*>(name);
    if (all.isEmpty()) throw std::runtime_error("the window has no " + name.toStdString());
    const auto visible = std::ranges::find_if(all, &QWidget::isVisible);
    return visible != all.end() ? **visible : *all.front();
  }

  void press(Qt::Key key, Qt::KeyboardModifiers modifiers = Qt::ControlModifier);
  void type(const QString& field, const QString& text);
  void click(const QString& button);
  void click_row(const QString& table, int row, int column = 0);
  /// The first row that has `part`, once there is one; else -1.
  int row_of(const QString& table, const QString& part);
  /// As a right click does.
  void open_menu(const QString& table, int row);
  static void open_menu(QWidget& widget, QPoint point);
  /// Clicks an entry of the open menu, given without its "&" and "…".
  static void choose(const QString& entry);
  /// Closes the open menu, and gives the tooltip of `entry` if that was disabled.
  static QString refusal_of(const QString& entry);
  /// Picks an entry of a combo box, as the user does.
  void pick(const QString& combo, const QString& entry);
  /// The title of the current view's tab.
  QString current_view();
  /// Through the dialog.
  void connect_to(const std::string& server, const std::string& token = "");

  /// After a dialog has closed, there is no window manager to do it.
  void focus_window();

 private:
  Screen screen_;
  std::string program_ = "test-gui";
  std::array<char*, 2> arguments_{program_.data(), nullptr};
  int argument_count_ = 1;
  std::optional<QApplication> application_;
  std::optional<Preferences> preferences_;
  std::optional<Window> window_;
};

}  // namespace blomers::gui
