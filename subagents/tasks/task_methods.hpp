// The methods "tasks.*", by which an agent stands between its node's supervisors and their scheduler.
#pragma once

#include <filesystem>
#include <memory>

#include "subagents/tasks/task_table.hpp"
#include "wire/connection.hpp"

namespace blomers::agent {

/// A scheduler that dials over loopback is anonymous, so it shows a secret key, whose hash is its ID.
/// Orders carry that ID in their epoch, and only the holder of the key can see, revoke or stop their tasks.
class TaskMethods {
 public:
  /// `socket` is where supervisors reach this agent.
  TaskMethods(wire::EventLoop& loop, wire::Methods& methods, const std::filesystem::path& socket);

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
  const std::string& scheduler_of(const wire::Call& call) const;
  void send_changes(const std::string& scheduler);
  void send_all_changes();

  std::string socket_;
  TaskTable table_;
  std::map<std::string, Scheduler> schedulers_;  ///< by ID
  std::map<const wire::Connection*, SupervisorId> supervisor_ids_;
  std::map<SupervisorId, std::weak_ptr<wire::Connection>> supervisors_;
  SupervisorId last_supervisor_ = 0;
  wire::Timer unsupervised_check_;
};

}  // namespace blomers::agent
