// What the window gives each view: the session, one way to act on the pool, and links to the other views.
#pragma once

#include <QMenu>
#include <QPushButton>

#include "gui/remote/session.hpp"

namespace blomers::gui {

class FormDialog;

/// Something that the user can do to the pool. It has either `send` or `open`.
struct Action {
  QString title;        ///< in a menu: "&Remove…"
  QString description;  ///< completes "Could not ": "remove n1"
  wire::Role role = wire::Role::admin;
  QString refusal;   ///< a reason, other than the role, why it cannot be done
  QString question;  ///< asked first, if it cannot be undone
  /// Makes the request. The reply's value says what was done: "Removed n1."
  std::function<void(Callback<QString>)> send;
  /// Opens a form, which makes the request.
  std::function<void()> open;
  bool slow = false;  ///< the user is told to wait
};

class ViewContext : public QObject {
  Q_OBJECT

 public:
  /// Dialogs open over `window`.
  ViewContext(Session& session, QWidget& window) : session_(session), window_(window) {}

  Session& session() const { return session_; }
  QWidget* window() const { return &window_; }

  /// Checks the role, asks for confirmation, sends the request and reports its outcome.
  void perform(const Action& action);
  /// If the user may not perform it, the entry is disabled and its tooltip says why.
  void add_to(QMenu& menu, const Action& action);
  /// A button that performs the action that `make` gives at the time of the click.
  QPushButton* button_for(const QString& text, std::function<Action()> make);
  /// Opens a form, and reports its outcome.
  void open(FormDialog* dialog);
  /// Reports the refusal if the user lacks the role.
  bool permits(wire::Role role, const QString& description);
  void report(const QString& text, Tone tone = Tone::good) { Q_EMIT reported(text, tone); }

  /// `name` is one of the window's view names.
  void show_view(const QString& name) { Q_EMIT view_wanted(name); }
  /// Nodes are given by ID or by name.
  void show_node(const QString& node) { Q_EMIT node_wanted(node); }
  void show_graphs(const QStringList& nodes) { Q_EMIT graphs_wanted(nodes); }
  void show_job(qint64 job, const QString& task = {}) { Q_EMIT job_wanted(job, task); }
  /// The jobs that match a search, such as a user's name.
  void show_jobs(const QString& search) { Q_EMIT jobs_wanted(search); }
  /// Adds the actions on a job, for views that list jobs but do not manage them.
  void extend_job_menu(QMenu& menu, qint64 job) { Q_EMIT job_menu_wanted(&menu, job); }
  /// Likewise the links to a node, and the actions on it.
  void extend_node_menu(QMenu& menu, const QString& node) { Q_EMIT node_menu_wanted(&menu, node); }

 Q_SIGNALS:
  void reported(const QString& text, blomers::gui::Tone tone);
  void view_wanted(const QString& name);
  void node_wanted(const QString& node);
  void graphs_wanted(const QStringList& nodes);
  void job_wanted(qint64 job, const QString& task);
  void jobs_wanted(const QString& search);
  void job_menu_wanted(QMenu* menu, qint64 job);
  void node_menu_wanted(QMenu* menu, const QString& node);

 private:
  QString refusal_of(const Action& action) const;
  void confirm(const Action& action);
  void send(const Action& action);

  Session& session_;
  QWidget& window_;
};

}  // namespace blomers::gui
