// The methods "tasks.*", by which an agent stands between its node's supervisors and their scheduler.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "subagents/tasks/task_table.hpp"
#include "wire/connection.hpp"

namespace blomers::agent {

/// Which tasks must give way to the node's owner, by what their epochs begin with.
struct Restraints {
  std::vector<std::string> freeze;
  std::vector<std::string> vacate;  ///< those that are not restartable are frozen

  friend bool operator==(const Restraints&, const Restraints&) = default;
};

/// A scheduler that dials over loopback is anonymous, so it shows a secret key, whose hash is its ID.
/// Orders carry that ID in their epoch, and only the holder of the key can see, revoke or stop their tasks.
class TaskMethods {
 public:
  /// `socket` is where supervisors reach this agent.
  TaskMethods(wire::EventLoop& loop, wire::Methods& methods, const std::filesystem::path& socket);

  const std::string& socket() const { return socket_; }
  const TaskTable& table() const { return table_; }
  /// The ID of the caller. Throws unless it watches tasks.
  const std::string& scheduler_of(const wire::Call& call) const;
  /// Calls back whenever a supervisor has called.
  void on_report(wire::Callback callback) { on_report_ = std::move(callback); }
  /// Calls back with a running task's first process and its job's name, and with no name when it has ended.
  void on_task(std::function<void(int pid, const std::string& job)> callback) {
    on_task_ = std::move(callback);
  }
  /// Tells every supervisor, now and when it connects.
  void set_restraints(Restraints restraints);

 private:
  struct Scheduler {
    std::weak_ptr<wire::Connection> connection;
    bool sending = false;
  };

  void answer_report(const wire::Call& call);
  SupervisorId supervisor_on(const std::shared_ptr<wire::Connection>& connection);
  void record(const Json& report, const wire::Call& call, SupervisorId supervisor);
  void check_unsupervised();

  void answer_watch(const wire::Call& call);
  void answer_revoke(const wire::Call& call);
  void answer_stop(const wire::Call& call);
  void send_changes(const std::string& scheduler);
  void send_all_changes();

  std::string socket_;
  TaskTable table_;
  std::map<std::string, Scheduler> schedulers_;  ///< by ID
  std::map<const wire::Connection*, SupervisorId> supervisor_ids_;
  std::map<SupervisorId, std::weak_ptr<wire::Connection>> supervisors_;
  SupervisorId last_supervisor_ = 0;
  Restraints restraints_;
  wire::Callback on_report_;
  std::function<void(int, const std::string&)> on_task_;
  wire::Timer unsupervised_check_;
};

}  // namespace blomers::agent
