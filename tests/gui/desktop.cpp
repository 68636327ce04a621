#include "tests/gui/desktop.hpp"

#include <unistd.h>

#include <QContextMenuEvent>
#include <QDialog>

namespace blomers::gui {
namespace {

std::pair<QMenu*, QAction*> find_entry(const QString& entry) {
  auto* const menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
  if (menu == nullptr) throw std::runtime_error("no menu is open");
  for (QAction* action : menu->actions()) {
    if (action->text().remove('&').remove("…") == entry) return {menu, action};
  }
  menu->close();
  throw std::runtime_error("the menu has no entry " + entry.toStdString());
}

}  // namespace

QString own_name() {
  return to_qt(wire::user_name(::geteuid()));
}

Screen::Screen() : server_({"Xvfb", "-displayfd", "1", "-screen", "0", "1280x900x24", "-noreset"}) {
  if (!test::eventually([this] { return server_.output().ends_with('\n'); }))
    throw std::runtime_error("Xvfb did not start: " + server_.errors());
  const std::string home = home_.path();
  environment_ = {"DISPLAY=:" + std::to_string(std::stoi(server_.output())),
                  "QT_QPA_PLATFORM=xcb",
                  "QT_XCB_GL_INTEGRATION=none",
                  "DBUS_SESSION_BUS_ADDRESS=disabled:",
                  "XDG_CONFIG_HOME=" + home,
                  "XDG_RUNTIME_DIR=" + home,
                  "XDG_STATE_HOME=" + home,
                  "BLOMERS_SERVER=",
                  "BLOMERS_TOKEN="};
}

Desktop::Desktop() {
  for (const std::string& entry : screen_.environment()) {
    const std::size_t sign = entry.find('=');
    qputenv(entry.substr(0, sign).c_str(), entry.substr(sign + 1).c_str());
  }
  application_.emplace(argument_count_, arguments_.data());
  start_again();
}

void Desktop::start_again() {
  if (window_) window_->close();
  window_.reset();
  preferences_.emplace(to_qt(home() / "gui.ini"));
  window_.emplace(*preferences_, system_clock(), Seconds{0.4});
  window_->show();
  focus_window();
}

void Desktop::focus_window() {
  window_->activateWindow();
  EXPECT_TRUE(wait_until([this] { return QApplication::activeWindow() == &*window_; }));
}

bool Desktop::wait_until(const std::function<bool()>& condition) {
  return QTest::qWaitFor(condition, static_cast<int>(test::patience.count() * 1000));
}

testing::AssertionResult Desktop::shows(const QString& name, const QString& part) {
  if (wait_until([&] { return text_of(name).contains(part); })) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "it shows: " << text_of(name).toStdString();
}

QString Desktop::text_of(const QString& name) {
  const auto& widget = find<QWidget>(name);
  if (!widget.isVisible()) return {};
  if (const auto* label = qobject_cast<const QLabel*>(&widget)) return label->text();
  if (const auto* reader = qobject_cast<const QPlainTextEdit*>(&widget)) return reader->toPlainText();
  const QAbstractItemModel& table = *find<Table>(name).model();
  QString text;
  for (int row = 0; row < table.rowCount(); ++row) {
    for (int column = 0; column < table.columnCount(); ++column)
      text += table.index(row, column).data().toString() + (column + 1 < table.columnCount() ? '|' : '\n');
  }
  return text;
}

void Desktop::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
  QTest::keyClick(window_->windowHandle(), key, modifiers);
}

void Desktop::type(const QString& field, const QString& text) {
  find<QLineEdit>(field).clear();
  QTest::keyClicks(&find<QLineEdit>(field), text);
}

void Desktop::click(const QString& button) {
  QTest::mouseClick(&find<QAbstractButton>(button), Qt::LeftButton, {}, {10, 10});
}

void Desktop::click_row(const QString& table, int row, int column) {
  const auto& view = find<Table>(table);
  const QPoint middle = view.visualRect(view.model()->index(row, column)).center();
  QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, middle);
}

int Desktop::row_of(const QString& table, const QString& part) {
  EXPECT_TRUE(shows(table, part));
  const QString text = text_of(table);
  return text.contains(part) ? static_cast<int>(text.first(text.indexOf(part)).count('\n')) : -1;
}

void Desktop::open_menu(const QString& table, int row) {
  const auto& view = find<Table>(table);
  open_menu(*view.viewport(), view.visualRect(view.model()->index(row, 0)).center());
}

void Desktop::open_menu(QWidget& widget, QPoint point) {
  QContextMenuEvent event(QContextMenuEvent::Mouse, point, widget.mapToGlobal(point));
  QApplication::sendEvent(&widget, &event);
}

void Desktop::choose(const QString& entry) {
  const auto [menu, action] = find_entry(entry);
  EXPECT_TRUE(action->isEnabled()) << action->toolTip().toStdString();
  menu->setActiveAction(action);
  QTest::keyClick(menu, action->isEnabled() ? Qt::Key_Return : Qt::Key_Escape);
}

QString Desktop::refusal_of(const QString& entry) {
  const auto [menu, action] = find_entry(entry);
  QString refusal = action->isEnabled() ? QString() : action->toolTip();
  menu->close();
  return refusal;
}

void Desktop::pick(const QString& combo, const QString& entry) {
  auto& box = find<QComboBox>(combo);
  ASSERT_GE(box.findText(entry), 0) << entry.toStdString();
  box.setCurrentText(entry);
  Q_EMIT box.activated(box.currentIndex());
}

QString Desktop::current_view() {
  const auto& tabs = find<QTabWidget>("views");
  return tabs.tabText(tabs.currentIndex());
}

void Desktop::connect_to(const std::string& server, const std::string& token) {
  focus_window();
  press(Qt::Key_K);
  type("server", to_qt(server));
  type("token", to_qt(token));
  QTest::keyClick(&find<QLineEdit>("token"), Qt::Key_Return);
  if (!find<QLineEdit>("token").isVisible()) focus_window();
}

}  // namespace blomers::gui
