// The window's only interface to the services. Sockets and parsing are on a thread of their own; every
// signal and reply comes on the window's.
#pragma once

#include <QDeadlineTimer>
#include <QMap>
#include <QObject>
#include <QSet>
#include <QTimer>

#include "core/clock.hpp"
#include "core/json_fwd.hpp"
#include "core/worker.hpp"
#include "gui/model/access.hpp"
#include "gui/model/tables/alerts.hpp"
#include "gui/model/tables/federation.hpp"
#include "gui/model/tables/schedule.hpp"
#include "gui/model/tables/settings_model.hpp"
#include "gui/remote/call_queue.hpp"
#include "gui/remote/results.hpp"

namespace blomers::gui {

class Source;

/// A reply comes exactly once, unless another address is opened or the session ends first.
class Session : public QObject {
  Q_OBJECT

 public:
  /// Asks for the nodes, the alerts, the queue and the plan's revision every `period`.
  Session(const Clock& clock, Seconds period);
  ~Session() override;

  /// Forgets what it knew, and connects. Throws an InputError, changing nothing, at a bad address or token.
  void open(const Address& address);
  /// Polls now.
  void refresh();
  /// The queue and the plan can be large, so they are polled only while they are wanted.
  void follow_schedule(bool wanted);
  /// The queue without the plan.
  void follow_jobs(bool wanted);

  // Defined in session_call.hpp.
  /// Calls the agent of `node`, or without one the scheduler. `read` parses the result on the network thread.
  template <class Value, class Read>
  void call(const QString& node, const std::string& method, Json params, Read read, Callback<Value> reply);
  /// Runs `work`, which may be slow and may throw, on a thread of its own.
  template <class Value>
  void run_in_background(std::function<Value()> work, Callback<Value> reply);

  double now() const { return unix_seconds(clock_.utc()); }
  const Access& access() const { return access_; }
  /// None until they have arrived.
  const std::optional<std::vector<Node>>& nodes() const { return nodes_; }
  const Node* find_node(const QString& id_or_name) const;
  /// The first thousand unfinished jobs, and the latest hundred to finish.
  const std::optional<std::vector<QueuedJob>>& jobs() const { return jobs_; }
  const QueuedJob* find_job(qint64 id) const;
  int unfinished_jobs() const { return unfinished_jobs_; }
  const Search& search() const { return search_; }
  const SharedPlan& plan() const { return plan_; }
  /// The latest tasks that ended before the plan; may be null.
  const SharedPast& past() const { return past_; }
  /// Of a scheduler alone.
  const std::optional<Alerts>& alerts() const { return alerts_; }
  /// Why they cannot be listed.
  const QString& alerts_fault() const { return alerts_fault_; }
  const ServiceInfo& service() const { return service_; }
  /// Why the latest poll failed although the connection is up.
  const QString& fault() const { return fault_; }

  void find_software(const QString& wanted, Callback<QSet<QString>> reply);
  void fetch_detail(const QString& node, Callback<NodeDetail> reply);
  void fetch_statistics(const QString& node, Callback<QMap<QString, QString>> reply);
  void fetch_settings(const QString& node, Callback<std::vector<Setting>> reply);
  void change_settings(const QString& node, const SettingChanges& changes,
                       Callback<std::vector<Setting>> reply);

  void fetch_federation(Callback<Federation> reply);

 Q_SIGNALS:
  /// Another address was opened: pending replies will not come.
  void opened();
  void access_changed();
  void nodes_changed();
  void alerts_changed();
  void service_changed();
  void jobs_changed();
  void search_changed();
  void plan_changed();
  /// At each poll, for views that fetch things of their own.
  void ticked();

 private:
  class NetworkThread;

  void update_connections(std::vector<ConnectionState> connections);
  void poll();
  void poll_nodes();
  void poll_alerts();
  void poll_service();
  void poll_queue();
  void poll_search();
  void poll_plan(qint64 revision);
  void set_fault(const QString& fault);
  template <class Value>
  Callback<Value> on_gui_thread(Callback<Value> reply);

  const Clock& clock_;
  Access access_;
  std::optional<std::vector<Node>> nodes_;
  std::optional<Alerts> alerts_;
  QString alerts_fault_;
  ServiceInfo service_;
  std::optional<std::vector<QueuedJob>> jobs_;
  Search search_;
  SharedPlan plan_;
  SharedPast past_;
  bool following_jobs_ = false;
  bool following_schedule_ = false;
  qint64 plan_revision_ = -1;
  int unfinished_jobs_ = 0;
  QDeadlineTimer plan_due_;  ///< the larger the plan, the less often it is fetched unasked
  QDeadlineTimer whole_past_due_;
  QString fault_;
  QSet<QString> pending_polls_;  ///< so that a slow service is never asked twice
  int generation_ = 0;           ///< counts the addresses opened
  QTimer poll_timer_;
  CallQueue gui_calls_;
  std::unique_ptr<NetworkThread> network_;
  Worker file_readers_{4, SIZE_MAX};  ///< job files and tasks' output may be on a slow network file system
};

}  // namespace blomers::gui
