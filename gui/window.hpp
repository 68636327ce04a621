// The main window: the views, their menus, and the state of the connection.
#pragma once

#include <QMainWindow>
#include <QStackedWidget>

#include "gui/preferences.hpp"
#include "gui/views/jobs/jobs_view.hpp"
#include "gui/views/jobs/schedule_view.hpp"
#include "gui/views/pool/graphs_view.hpp"
#include "gui/views/pool/node_view.hpp"
#include "gui/views/pool/overview.hpp"
#include "gui/views/pool/pool_view.hpp"

namespace blomers::gui {

class Window : public QMainWindow {
  Q_OBJECT

 public:
  static QStringList view_names();
  static QStringList theme_names() { return {"system", "light", "dark"}; }

  /// `period` is how often it polls.
  Window(Preferences& preferences, const Clock& clock, Seconds period = Seconds{2});
  ~Window() override;

  /// Throws an InputError at a bad address or token.
  void open(const Address& address);
  /// Until something is opened, it keeps trying these, and opens the first that answers.
  void look_for(std::vector<Address> candidates);
  void show_view(const QString& name);
  void show_nodes(const QStringList& nodes);
  /// `job` is an ID or a name.
  void show_job(const QString& job, const QString& task = {});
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
  /// Its place among the tabs is that of its name in `view_names`.
  void add_view(const QString& name, const QString& title, View* view);
  QWidget* make_welcome();
  void show_access();
  void show_service();
  void show_outcome(const QString& text, Tone tone);
  void add_views();
  void make_status_bar();
  void go_back();
  void try_candidates();
  void ask_to_connect();

  // In window_menus.cpp.
  void add_file_menu();
  void add_view_menu();
  void add_pool_menu();
  void add_help_menu();

  // In window_jobs.cpp.
  void add_job_views();
  void add_job_menu();

  Preferences& preferences_;
  Session session_;
  ViewContext context_{session_, *this};
  QPalette system_palette_;
  QString theme_;
  std::vector<Address> candidates_;
  bool looking_ = false;
  QList<QWidget*> visited_;  ///< the views that were shown, up to the current one
  QTimer outcome_timer_;

  QPushButton* reconnect_ = make_button("Connect…");
  Banner* problem_ = new Banner("trouble", {reconnect_});
  QPushButton* dismiss_ = make_button("Dismiss");
  Banner* outcome_ = new Banner("outcome", {dismiss_});
  QStackedWidget* pages_ = new QStackedWidget;
  QTabWidget* tabs_ = new QTabWidget;
  QPushButton* back_ = make_button("← Back");
  Overview* overview_ = new Overview(context_);
  PoolView* pool_ = new PoolView(context_);
  GraphsView* graphs_ = new GraphsView(context_);
  JobsView* jobs_ = new JobsView(context_);
  ScheduleView* schedule_ = new ScheduleView(context_);
  NodeView* node_ = new NodeView(context_);
  QMap<QString, View*> views_;
  QLabel* connection_ = make_label();
  QLabel* standby_ = make_label();
  QLabel* identity_ = make_label();
  QPushButton* sign_in_ = make_button("Sign in");
};

}  // namespace blomers::gui
