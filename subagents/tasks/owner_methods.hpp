// The methods "owner.*": pauses a node for its owner, and tells its supervisors and schedulers.
#pragma once

#include "subagents/tasks/machine_use.hpp"
#include "subagents/tasks/task_methods.hpp"

namespace blomers::agent {

/// It needs no scheduler. With the default settings and no pause, it has no timer of its own.
class OwnerMethods {
 public:
  /// A requested pause is kept in `state_folder`. `root` is as for MachineUse. `tasks` must outlive it.
  OwnerMethods(wire::EventLoop& loop, wire::Methods& methods, TaskMethods& tasks,
               const std::filesystem::path& state_folder, const std::filesystem::path& root);

  /// Nothing for a process that does not measure this machine's processors, and so hears of no task.
  void configure(std::optional<OwnerSettings> settings);
  /// Every few seconds, with the processors that the node has.
  void review(std::span<const reports::Processor> processors);
  /// As JSON text; empty without settings.
  std::string state_text() const;

 private:
  struct Verdict;
  struct ClosedPeriod {
    Timestamp begin;
    Timestamp end;
  };

  /// Its hours bind only its own tasks, since any local user can act as a scheduler.
  struct Scheduler {
    std::weak_ptr<wire::Connection> connection;
    std::vector<ClosedPeriod> closed;
    std::optional<reports::Pause> pause;  ///< for its hours
    reports::OwnerState sent;
  };

  void answer_pause(const wire::Call& call);
  void answer_resume(const wire::Call& call);
  void answer_status(const wire::Call& call);
  void answer_watch(const wire::Call& call);
  const OwnerSettings& settings() const;
  bool is_owner(const std::string& user);
  void require_owner(const wire::Call& call);
  void restore_request();
  void apply_request(const wire::Call& call);
  Json status() const;

  void observe(Timestamp now);
  void update();
  void follow_hours(const std::string& id, Scheduler& scheduler, Verdict& verdict) const;
  reports::OwnerState state_for(const Scheduler& scheduler) const;

  TaskMethods& tasks_;
  std::filesystem::path request_file_;
  std::optional<OwnerSettings> settings_;
  MachineUse use_;
  PauseRule rule_;
  reports::OwnerState state_;
  std::map<std::string, Scheduler> schedulers_;  ///< by ID
  wire::Timer update_;
};

}  // namespace blomers::agent
