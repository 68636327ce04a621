// The main window: the views, their menus, and the state of the connection.
#pragma once

#include <QMainWindow>
#include <QStackedWidget>

#include "gui/preferences.hpp"
#include "gui/views/graphs_view.hpp"
#include "gui/views/node_view.hpp"
#include "gui/views/pool_view.hpp"
#include "gui/views/schedule_view.hpp"

namespace blomers::gui {

class Window : public QMainWindow {
  Q_OBJECT

 public:
  static QStringList view_names() { return {"pool", "graphs", "schedule", "node", "sites", "alerts"}; }
  static QStringList theme_names() { return {"system", "light", "dark"}; }

  /// `period` is how often it polls.
  Window(Preferences& preferences, const Clock& clock, Seconds period = Seconds{2});
  ~Window() override;

  /// Throws an InputError at a bad address or token.
  void open(const Address& address);
  void show_view(const QString& name);
  void show_nodes(const QStringList& nodes);
  void set_theme(const QString& name);
  /// Whether all that it shows has arrived.
  bool ready() const;

  Session& session() { return session_; }
  GraphsView& graphs() { return *graphs_; }
  ScheduleView& schedule() { return *schedule_; }

 protected:
  void closeEvent(QCloseEvent* event) override;

 private:
  View& current_view() const;
  QWidget* make_welcome();
  void show_access();
  void ask_to_connect();

  // In window_menus.cpp.
  void add_file_menu();
  void add_view_menu();
  void add_job_menu();
  void add_help_menu();

  Preferences& preferences_;
  Session session_;
  QPalette system_palette_;
  QString theme_;

  QPushButton* reconnect_ = make_button("Connect…");
  Banner* problem_ = new Banner("trouble", {reconnect_});
  QStackedWidget* pages_ = new QStackedWidget;
  QTabWidget* tabs_ = new QTabWidget;
  PoolView* pool_ = new PoolView(session_);
  GraphsView* graphs_ = new GraphsView(session_);
  ScheduleView* schedule_ = new ScheduleView(session_);
  NodeView* node_ = new NodeView(session_);
  QLabel* connection_ = make_label();
  QLabel* identity_ = make_label();
};

}  // namespace blomers::gui
