// One accepted job, and how far its tasks have come.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "planner/model/conversion/situation.hpp"
#include "planner/model/job.hpp"
#include "scheduler/queue/state/jobs/holdings.hpp"

namespace blomers::queue {

using JobId = model::JobId;
using Run = model::TaskProgress;

enum class TaskState { waiting, running, done, failed, skipped, cancelled };
std::string_view name_of(TaskState state);

/// What a task's earlier attempts mean for its next.
struct RetryState {
  int failures = 0;  ///< these count against its retries
  int losses = 0;    ///< attempts that were cut off through no fault of its own
  double memory_factor = 1;
  Timestamp not_before;
};

/// What has been measured of a running task.
struct Measured {
  Seconds lost{0};  ///< the time since its start in which it made no progress: waiting, frozen or slowed
  std::optional<double> cpu_share;
  Bytes memory;
  std::optional<Timestamp> frozen_until;
  double slowdown = 1;  ///< the time that it now takes, over the time on an idle node
};

/// A task's memory, or its limit, as raised after its earlier attempts.
Bytes scaled_memory(Bytes memory, const RetryState& retry_state);

/// Copies share the job's definition. Tasks are named as in a plan, such as "render[3]".
class QueuedJob {
 public:
  using Names = std::vector<std::string>;

  QueuedJob(JobId id, model::Job job, Timestamp submitted);

  JobId id() const { return id_; }
  const model::Job& job() const { return definition_->job; }
  Timestamp submitted() const { return submitted_; }
  bool has_commands() const { return definition_->has_commands; }

  /// Replaces the definition, and keeps the progress of tasks by name. A task that was tried or skipped must
  /// stay, with as many copies. A task that has not ended must still wait for one, if it did before.
  void redefine(model::Job job);
  /// How often it has been redefined since it was queued.
  int revision() const { return revision_; }

  /// Null if the job has no such task.
  const model::Task* task(std::string_view copy) const;
  /// Whether it has not started, the job is not held, and all that it waits for has ended.
  bool ready(const std::string& copy) const;
  /// A task that is being cancelled is still running.
  TaskState state_of(const std::string& copy) const;

  /// Of a task, or of the one that has this copy: how many copies have not ended.
  int copies_left(std::string_view name) const { return stages_[position_of(name)].copies_left; }

  /// Notes that a task is cancelled. Gives the tasks that are skipped as a result.
  Names abandon(const std::string& copy, Run run);
  /// A running task that is being cancelled is abandoned when its attempt ends, unless that succeeds.
  void set_cancelling(const std::string& copy) { cancelling_.insert(copy); }
  const std::set<std::string>& cancelling() const { return cancelling_; }
  int cancelled() const { return cancelled_; }  ///< these count among the skipped ones too

  /// What holds the job back, of other jobs.
  struct Awaited {
    std::vector<model::JobDependency> pending;  ///< by ID
    bool whole = false;                         ///< whether every task waits
    std::set<std::string> copies;               ///< those that wait copy by copy
  };
  void set_awaited(Awaited awaited) { awaited_ = std::move(awaited); }
  void stop_awaiting(const std::string& copy) { awaited_.copies.erase(copy); }
  const Awaited& awaited() const { return awaited_; }
  bool awaits_jobs() const { return awaited_.whole || !awaited_.copies.empty(); }
  bool awaits_jobs(const std::string& copy) const { return awaited_.whole || awaited_.copies.contains(copy); }

  /// Notes that a task is running or done. Gives the tasks that are skipped as a result.
  Names record(const std::string& copy, Run run);
  /// Notes that a task has failed for good, and gives the same.
  Names fail(const std::string& copy, Run run);
  /// Lets a task wait for another attempt.
  void requeue(const std::string& copy, const RetryState& retry_state, Timestamp now);
  /// Forgets that a task was running, as if it had never been marked so.
  void forget_run(const std::string& copy);
  /// A released task has not been concluded, but has no process any more, and so holds nothing.
  void set_released(const std::string& copy, bool released);
  /// Counts what an attempt holds that is not its task's run: a speculative one, or one that was superseded.
  /// Negative `times` give back.
  void hold_extra(const std::vector<std::string>& nodes, const Demand& demand, int times) {
    holdings_.add(nodes, demand, times);
  }
  /// Leaves only the commands that are running, each expected to end within its grace.
  void keep_only_stopping(Timestamp now);
  /// The clock has been set by `step`, so that intervals must be moved to keep their lengths.
  void follow_clock(Seconds step);

  /// A job with commands starts nothing while it lacks a dispatcher. It has one until it is told otherwise.
  void set_has_dispatcher(bool has_one) { has_dispatcher_ = has_one; }
  bool lacks_dispatcher() const { return has_commands() && !has_dispatcher_; }
  /// Stalled: one of its tasks can be concluded only by a dispatcher that is away.
  void set_stalled(bool stalled) { stalled_ = stalled; }
  bool stalled() const { return stalled_; }

  /// Of a running task.
  void set_expected_end(const std::string& copy, Timestamp end) { runs_.at(copy).end = end; }
  /// By running task. The entries are replaced together, and may be behind.
  const std::map<std::string, Measured>& measured() const { return measured_; }
  void set_measured(std::map<std::string, Measured> measured) { measured_ = std::move(measured); }
  /// Makes each copy of the task hold this much memory, since its like has used more than it asked for.
  void raise_memory(const model::Task& task, Bytes memory);
  /// What a copy holds on its first attempt.
  Bytes memory_of(const model::Task& task) const;

  void hold(bool held) { held_ = held; }
  bool held() const { return held_; }
  /// Each name is a copy, or a task with all its copies.
  void set_held_tasks(std::set<std::string> names) { held_tasks_ = std::move(names); }
  const std::set<std::string>& held_tasks() const { return held_tasks_; }
  bool is_held(const std::string& copy) const;
  /// Those of `held_tasks` that still keep something from starting.
  Names effective_holds() const;
  /// Lets the failed and cancelled copies of these tasks wait again, with all that was skipped because of
  /// them. With no names, every failed copy. Gives the copies whose ends it has forgotten. Throws an
  /// InputError, and changes nothing, if there is none, or if a task that comes after one has started.
  Names reopen(const Names& names);
  /// The tasks that wait for any of these, however indirectly. Both are positions in the job's tasks.
  std::set<std::size_t> descendants(std::vector<std::size_t> positions) const;
  /// Keeps the job's tasks off a node for a while, as long as they have another.
  void avoid_node(const std::string& node, Timestamp until) { avoided_until_[node] = until; }
  std::set<std::string> avoided_nodes(Timestamp now) const;

  /// The tasks that run or have ended. A failed one counts as done here, and so does a skipped one,
  /// which has no node.
  const model::JobProgress& runs() const { return runs_; }
  const std::set<std::string>& running_tasks() const { return running_; }
  const std::set<std::string>& released_tasks() const { return released_; }
  /// Of the running tasks that are not released.
  const Holdings& holdings() const { return holdings_; }
  RetryState retry_state(const std::string& copy) const;
  const std::map<std::string, RetryState>& retry_states() const { return retry_states_; }
  /// Whether some task is pausing before a retry.
  bool backing_off(Timestamp now) const { return now < backoff_end_; }

  /// Whether any of its tasks has been tried.
  bool has_started() const { return std::ssize(runs_) > skipped_ || !retry_states_.empty(); }
  int task_count() const { return definition_->task_count; }
  int running() const { return static_cast<int>(running_.size()); }
  int done() const { return done_; }
  int failed() const { return failed_; }
  int skipped() const { return skipped_; }
  bool finished() const { return done_ + failed_ + skipped_ == task_count(); }
  /// Whether a task has failed that was not allowed to.
  bool has_fatal_failure() const { return fatal_failure_; }
  /// What its tasks have held up to `now`.
  Seconds core_time(Timestamp now) const;

 private:
  struct Definition {
    model::Job job;
    std::unordered_map<std::string_view, std::size_t> positions;
    std::vector<std::vector<std::size_t>> successors;
    int task_count = 0;
    bool has_commands = false;
  };

  /// The outcome of all the copies of a task. A blocked task was skipped because of a failure, and a
  /// passed one because its condition did not come about.
  enum class Result { success, passed, failure, blocked };
  struct Stage {
    int copies_left = 0;
    int waits_left = 0;
    Result result = Result::success;
    bool ended = false;  ///< its copies may all be cancelled before those that it waits for have ended
  };

  void define(model::Job job);
  std::size_t position_of(std::string_view copy) const;
  void count_holdings(const std::string& copy, int times);
  bool stop_running(const std::string& copy);
  Names end(const std::string& copy, Run run, Result result);
  Names end_stage(std::size_t position, Timestamp when);
  Result dependency_result(const model::Task& task) const;
  void skip(std::size_t position, Result result, Timestamp when, Names& skipped);
  Names copies_to_reopen(const Names& names) const;
  void forget_end(const std::string& copy);

  JobId id_;
  std::shared_ptr<const Definition> definition_;
  Timestamp submitted_;
  model::JobProgress runs_;
  std::set<std::string> running_;
  std::set<std::string> released_;
  Holdings holdings_;
  std::vector<Stage> stages_;  ///< by task
  std::map<std::string, RetryState> retry_states_;
  std::map<std::string, Timestamp> avoided_until_;
  std::map<std::string, Measured> measured_;
  std::map<std::string, Bytes> raised_memory_;  ///< by task
  Timestamp backoff_end_;
  Seconds wasted_{0};  ///< the core time of attempts that were made again
  int revision_ = 0;
  int done_ = 0;
  int failed_ = 0;
  int skipped_ = 0;
  int cancelled_ = 0;
  std::map<std::string, TaskState> unsuccessful_;  ///< the tasks that have ended otherwise than done
  std::set<std::string> cancelling_;
  std::set<std::string> held_tasks_;
  Awaited awaited_;
  bool fatal_failure_ = false;
  bool held_ = false;
  bool has_dispatcher_ = true;
  bool stalled_ = false;
};

Demand demand_of(const QueuedJob& job, const std::string& copy, int cores);

}  // namespace blomers::queue
