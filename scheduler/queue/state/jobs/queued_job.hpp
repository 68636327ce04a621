// One accepted job, and how far its tasks have come.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "planner/model/conversion/situation.hpp"
#include "scheduler/queue/state/jobs/holdings.hpp"
#include "scheduler/queue/state/jobs/job_definition.hpp"

namespace blomers::queue {

using JobId = model::JobId;
using Run = model::TaskProgress;

enum class TaskState : std::uint8_t { waiting, running, done, failed, skipped, cancelled };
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

/// Cheap to copy: the definition is shared, a job that has not begun holds nothing else, and a task that
/// waits or has ended takes one byte. Tasks are named as in a plan, such as "render[3]", or numbered as in
/// `JobDefinition`.
class QueuedJob {
 public:
  using Names = std::vector<std::string>;
  using Numbers = std::vector<int>;

  /// Where an ended task has left files or data that others may want.
  struct Output {
    int number = 0;
    std::string node;
    Timestamp end;
  };

  QueuedJob(JobId id, model::Job job, Timestamp submitted);

  JobId id() const { return id_; }
  const model::Job& job() const { return definition_->job(); }
  const JobDefinition& definition() const { return *definition_; }
  const std::shared_ptr<const JobDefinition>& shared_definition() const { return definition_; }
  Timestamp submitted() const { return submitted_; }
  bool has_commands() const { return definition_->has_commands(); }

  /// Replaces the definition, and keeps the progress of tasks by name. A task that was tried or skipped must
  /// stay, with as many copies. A task that has not ended must still wait for one, if it did before.
  void redefine(model::Job job);
  /// How often it has been redefined since it was queued.
  int revision() const { return revision_; }

  /// Null if the job has no such task.
  const model::Task* task(std::string_view copy) const;
  std::optional<int> number_of(std::string_view copy) const { return definition_->number_of(copy); }
  std::string name_at(int number) const { return definition_->name_at(number); }
  /// Each name is a copy, or a task with all its copies. Unknown ones are passed over.
  Numbers numbers_of(const Names& names) const;

  /// Whether it has not started, the job is not held, and all that it waits for has ended.
  bool ready(const std::string& copy) const;
  /// A task that is being cancelled is still running.
  TaskState state_of(const std::string& copy) const;
  TaskState state_at(int number) const { return progress_ ? progress().states[number] : TaskState::waiting; }
  bool is_waiting(const std::string& copy) const { return state_of(copy) == TaskState::waiting; }

  // Of all the copies of the task at a position.

  /// How many have not ended.
  int copies_left(std::size_t position) const { return stage(position).copies_left; }
  int copies_waiting(std::size_t position) const { return copies_left(position) - stage(position).running; }
  /// How many of the tasks that it waits for have not ended.
  int waits_left(std::size_t position) const { return stage(position).waits_left; }

  /// What holds the job back, of other jobs.
  struct Awaited {
    std::vector<model::JobDependency> pending;  ///< by ID
    bool whole = false;                         ///< whether every task waits
  };
  /// `copies` are those that wait copy by copy.
  void set_awaited(Awaited awaited, const Numbers& copies);
  void stop_awaiting(int number);
  const Awaited& awaited() const;
  bool awaits_jobs() const { return awaited().whole || awaits_by_copy(); }
  bool awaits_by_copy() const { return progress().awaiting_count > 0; }
  bool awaits_jobs(int number) const { return awaited().whole || awaits_by_copy(number); }
  bool awaits_by_copy(int number) const { return awaits_by_copy() && progress().awaiting[number]; }

  // Each of these gives the tasks that are skipped as a result.

  /// Notes that a task is running or done. In a queue, a task starts through `Queue::start`.
  Numbers record(const std::string& copy, Run run);
  /// Notes that a task has failed for good.
  Numbers fail(const std::string& copy, const Run& run);
  /// Notes that a task is cancelled.
  Numbers abandon(const std::string& copy, const Run& run);
  /// The same for one that waits.
  Numbers abandon(int number);

  /// A running task that is being cancelled is abandoned when its attempt ends, unless that succeeds.
  void set_cancelling(const std::string& copy) { changing().cancelling.insert(copy); }
  const std::set<std::string>& cancelling() const { return progress().cancelling; }
  /// Lets a task wait for another attempt.
  void requeue(const std::string& copy, const RetryState& retry_state, Timestamp now);
  /// Forgets that a task was running, as if it had never been marked so.
  void forget_run(const std::string& copy) { stop_running(copy); }
  /// A released task has not been concluded, but has no process any more, and so holds nothing.
  void set_released(const std::string& copy, bool released);
  /// Counts what an attempt holds that is not its task's run: a speculative one, or one that was superseded.
  /// Negative `times` give back.
  void hold_extra(const std::vector<std::string>& nodes, const Demand& demand, int times) {
    changing().holdings.add(nodes, demand, times);
  }
  /// Leaves only the commands that are running, each expected to end within its grace.
  void keep_only_stopping(Timestamp now);
  /// The clock has been set by `step`, so that intervals must be moved to keep their lengths.
  void follow_clock(Seconds step);

  /// A job with commands starts nothing while it lacks a dispatcher. It has one until it is told otherwise.
  void set_has_dispatcher(bool has_one) { has_dispatcher_ = has_one; }
  bool lacks_dispatcher() const { return !has_dispatcher_ && has_commands(); }
  /// Stalled: one of its tasks can be concluded only by a dispatcher that is away.
  void set_stalled(bool stalled) { stalled_ = stalled; }
  bool stalled() const { return stalled_; }

  /// Of a running task.
  void set_expected_end(const std::string& copy, Timestamp end) { changing().runs.at(copy).end = end; }
  /// By running task. The entries are replaced together, and may be behind.
  const std::map<std::string, Measured>& measured() const { return progress().measured; }
  void set_measured(std::map<std::string, Measured> measured) { changing().measured = std::move(measured); }
  /// Makes each copy of the task hold this much memory, since its like has used more than it asked for.
  void raise_memory(const model::Task& task, Bytes memory);
  /// What a copy holds on its first attempt.
  Bytes memory_of(const model::Task& task) const;

  void hold(bool held) { held_ = held; }
  bool held() const { return held_; }
  /// Each name is a copy, or a task with all its copies.
  void set_held_tasks(std::set<std::string> names);
  const std::set<std::string>& held_tasks() const { return progress().held_tasks; }
  bool is_held(const std::string& copy) const;
  /// Those of `held_tasks` that still keep something from starting.
  Names effective_holds() const;
  /// Lets the failed and cancelled copies of these tasks wait again, with all that was skipped because of
  /// them. With no names, every failed copy. Gives the copies whose ends it has forgotten. Throws an
  /// InputError, and changes nothing, if there is none, or if a task that comes after one has started.
  Numbers reopen(const Names& names);
  /// The tasks that wait for any of these, however indirectly. Both are positions in the job's tasks.
  std::set<std::size_t> descendants(std::vector<std::size_t> positions) const;
  /// Keeps the job's tasks off a node for a while, as long as they have another.
  void avoid_node(const std::string& node, Timestamp until) { changing().avoided_until[node] = until; }
  std::set<std::string> avoided_nodes(Timestamp now) const;

  /// Of the running tasks. Those that have ended are in the journal.
  const model::JobProgress& runs() const { return progress().runs; }
  const std::set<std::string>& running_tasks() const { return progress().running; }
  const std::set<std::string>& released_tasks() const { return progress().released; }
  /// Of the running tasks that are not released.
  const Holdings& holdings() const { return progress().holdings; }
  /// The first so many, in the order in which their tasks ended.
  const std::vector<Output>& outputs() const { return progress().outputs; }
  /// Of a task that has not ended.
  RetryState retry_state(const std::string& copy) const;
  const std::map<std::string, RetryState>& retry_states() const { return progress().retry_states; }
  /// Whether some task is pausing before a retry.
  bool backing_off(Timestamp now) const { return now < progress().backoff_end; }

  /// Whether any of its tasks has been tried.
  bool has_started() const { return running() + done() + failed() > 0 || progress().has_retried; }
  int task_count() const { return definition_->copy_count(); }
  int waiting() const { return task_count() - running() - done() - failed() - skipped(); }
  int running() const { return static_cast<int>(progress().running.size()); }
  int done() const { return progress().done; }
  int failed() const { return progress().failed; }
  int skipped() const { return progress().skipped; }
  int cancelled() const { return progress().cancelled; }  ///< these count among the skipped ones too
  bool finished() const { return done() + failed() + skipped() == task_count(); }
  /// Whether a task has failed that was not allowed to.
  bool has_fatal_failure() const { return progress().fatal_failure; }
  /// What its tasks have held up to `now`.
  Seconds core_time(Timestamp now) const;

 private:
  /// The outcome of all the copies of a task. A blocked task was skipped because of a failure, and a
  /// passed one because its condition did not come about.
  enum class Result : std::uint8_t { success, passed, failure, blocked };
  struct Stage {
    int copies_left = 0;
    int waits_left = 0;
    int running = 0;
    Result result = Result::success;
    bool ended = false;  ///< its copies may all be cancelled before those that it waits for have ended
  };

  struct Progress {
    std::vector<TaskState> states;  ///< by number
    std::vector<Stage> stages;      ///< by position
    std::vector<bool> awaiting;     ///< by number: whether it waits for its counterparts in other jobs
    model::JobProgress runs;
    std::set<std::string> running;
    std::set<std::string> released;
    std::set<std::string> cancelling;
    std::set<std::string> held_tasks;
    Holdings holdings;
    std::vector<Output> outputs;
    std::map<std::string, RetryState> retry_states;
    std::map<std::string, Timestamp> avoided_until;
    std::map<std::string, Measured> measured;
    std::map<std::string, Bytes> raised_memory;  ///< by task
    Timestamp backoff_end;
    Seconds spent{0};  ///< the core time of the attempts that are over
    int awaiting_count = 0;
    int done = 0;
    int failed = 0;
    int skipped = 0;
    int cancelled = 0;
    bool has_retried = false;
    bool fatal_failure = false;
  };

  /// Null until the job has any progress. A copy has its own.
  struct OwnProgress : std::unique_ptr<Progress> {
    OwnProgress() = default;
    explicit OwnProgress(Progress first)
        : std::unique_ptr<Progress>(std::make_unique<Progress>(std::move(first))) {}
    OwnProgress(const OwnProgress& other)
        : std::unique_ptr<Progress>(other ? std::make_unique<Progress>(*other) : nullptr) {}
    OwnProgress(OwnProgress&&) noexcept = default;
    OwnProgress& operator=(const OwnProgress& other) { return *this = OwnProgress(other); }
    OwnProgress& operator=(OwnProgress&&) noexcept = default;
  };

  static const Progress no_progress;

  const Progress& progress() const { return progress_ ? *progress_ : no_progress; }
  Progress& changing();
  Stage stage(std::size_t position) const {
    return progress_ ? progress_->stages[position] : new_stage(position);
  }
  Stage new_stage(std::size_t position) const;
  void reset_tasks();
  void carry_over(const JobDefinition& earlier, const Progress& before);
  void count_holdings(const std::string& copy, int times);
  std::optional<Run> stop_running(const std::string& copy);
  Numbers end(const std::string& copy, const Run& run, Result result);
  Numbers end(int number, Result result);
  Numbers end_stage(std::size_t position);
  Result dependency_result(const model::Task& task) const;
  void skip(std::size_t position, Result result, Numbers& skipped);
  Numbers copies_to_reopen(const Names& names) const;
  void add_skipped_copies(std::size_t position, Numbers& forgotten) const;
  void forget_end(int number);
  void recount_results(const std::set<std::size_t>& reopened);

  JobId id_;
  std::shared_ptr<const JobDefinition> definition_;
  Timestamp submitted_;
  OwnProgress progress_;
  std::shared_ptr<const Awaited> awaited_;  ///< may be null
  int revision_ = 0;
  bool held_ = false;
  bool has_dispatcher_ = true;
  bool stalled_ = false;
};

Demand demand_of(const QueuedJob& job, const std::string& copy, int cores);

}  // namespace blomers::queue
