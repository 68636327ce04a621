// For a machine's owner: a tray icon that shows what runs on the machine, and pauses it.
#pragma once

#include <QMenu>
#include <QSystemTrayIcon>

#include "gui/requests/local_requests.hpp"
#include "gui/views/table.hpp"

namespace blomers::gui {

/// It is also a small window with the same, which a click on the icon opens. It needs no scheduler.
class OwnerTray : public QWidget {
 public:
  /// `agent` names this machine's agent, if that is not in the usual place.
  OwnerTray(const Clock& clock, QString agent, Seconds period = Seconds{3});

  /// Shows the icon; or on a desktop with no tray, the window.
  void start();
  QSystemTrayIcon& icon() { return icon_; }

 private:
  void poll();
  void change(const std::string& method, std::optional<Seconds> length);
  void show_status(const Result<OwnerStatus>& result);
  void fill_menu();
  void add_pauses(QMenu& menu);

  Session session_;
  QString agent_;
  bool polling_ = false;
  int changes_ = 0;  ///< counts them, so that an older status never replaces a newer one
  std::optional<OwnerStatus> status_;
  QString look_;  ///< what the icon was last drawn for
  TableModel rows_{node_task_titles()};

  QMenu menu_;
  QSystemTrayIcon icon_;
  QLabel* state_ = make_label("Looking for this machine's agent…");
  QPushButton* pause_ = make_button("&Pause");
  QPushButton* resume_ = make_button("&Resume");
  Banner* refusal_ = new Banner("owner fault");
  Table* table_ = new Table("guest tasks", rows_);
};

}  // namespace blomers::gui
