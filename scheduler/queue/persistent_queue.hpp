// The one writer of the queue and of its journal.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "db/journal/job_journal.hpp"
#include "db/scheduler/group_commit.hpp"
#include "protocol/orders/status.hpp"
#include "scheduler/queue/promised_ends.hpp"
#include "scheduler/queue/request_preparer.hpp"
#include "scheduler/queue/state/task_starter.hpp"
#include "scheduler/queue/submission_limits.hpp"

namespace blomers::service {

/// A job with its stored form, which is made beforehand and off the loop's thread.
struct Submitted {
  model::Job job;
  std::string definition;
  bool allow_namesakes = false;  ///< whether its user may have an unfinished job of the same name
};

class PersistentQueue {
 public:
  enum class Event { changed, job_finished, clock_set, redefined };
  using Callback = std::function<void()>;

  /// Restores the unfinished jobs. `on_event` is called whenever a job comes, goes, or is held or released.
  PersistentQueue(wire::Executor& executor, db::Database& database, GroupCommit& commits,
                  std::function<void(Event)> on_event);

  const queue::Queue& queue() const { return queue_; }
  const queue::Timetable& timetable() const { return timetable_; }
  const db::JobJournal& journal() const { return journal_; }
  SubmissionLimits& limits() { return limits_; }
  /// Unfinished jobs that are set aside since their records cannot be read, each with the cause.
  const std::map<queue::JobId, std::string>& unreadable() const { return unreadable_; }
  /// Calls back whenever changes have reached the disk.
  void observe(Callback observer) { observers_.push_back(std::move(observer)); }
  /// Calls back whenever a job has come or gone, before the other observers.
  void observe_jobs(Callback observer) { job_observers_.push_back(std::move(observer)); }

  /// For those observers: the jobs that have come or gone, or have begun to cancel a running task.
  const std::set<queue::JobId>& changed_jobs() const { return changed_jobs_; }

  using ReservationObserver =
      std::function<void(const queue::QueuedJob&, const std::string& copy, const queue::Run&)>;
  /// Calls back with each reservation that has ended, or is being cancelled while it runs.
  void observe_reservations(ReservationObserver observer) { on_reservation_end_ = std::move(observer); }

  /// The present. If the clock has been set, it first moves the queue's times, so that pauses and
  /// reservations keep their lengths.
  Timestamp now();

  /// At start-up: the database is a backup, made at this time.
  void note_restore(Timestamp backup);
  /// For a queued job: the time of the backup from which it was restored, if it was.
  std::optional<Timestamp> restored_from(queue::JobId id) const;
  /// The same for all; some may have ended since.
  const std::map<queue::JobId, Timestamp>& restored() const { return restored_; }

  std::optional<db::PromisedEnd> promised_end(queue::JobId id) const { return promised_ends_.of(id); }

  // Requests. Each is written first, and applied once it is on disk. A failure answers the call.

  /// Queues all of the jobs or none. If this user has used `key` before, it gives those jobs instead.
  void submit(const wire::Call& call, std::vector<Submitted> jobs, const std::string& file,
              const std::string& key, std::function<void(const std::vector<db::JobRow>&)> accepted);
  void cancel(const wire::Call& call, queue::JobId id, Callback cancelled);
  void hold(const wire::Call& call, queue::JobId id, bool held, Callback changed);
  /// Each name is a copy, or a task with all its copies. Running copies go on.
  void hold_tasks(const wire::Call& call, queue::JobId id, std::vector<std::string> names, bool held,
                  Callback changed);
  /// For a job that has ended or not; see `QueuedJob::reopen`.
  void retry_tasks(const wire::Call& call, queue::JobId id, std::vector<std::string> names, Callback queued);
  /// Queues an ended job again. What it had done stays done, unless that came after a failed task.
  /// With a `corrected` definition, only what is unchanged stays done.
  void retry(const wire::Call& call, queue::JobId id, Callback queued,
             std::optional<model::Job> corrected = std::nullopt);
  /// Gives a queued job the definition that `change` makes of its stored one, which must keep every copy.
  /// `change` may throw an InputError, and may be called on another thread.
  void modify(const wire::Call& call, queue::JobId id, std::function<void(model::Job&)> change,
              Callback changed);
  /// Each name is a copy, or a task with all its copies. Those that wait end at once, and those that run are
  /// marked as being cancelled.
  void cancel_tasks(const wire::Call& call, queue::JobId id, std::vector<std::string> names,
                    Callback cancelled);

  // Progress. It is applied at once and written behind, with retries until the write succeeds. What is
  // done in one callback shares a transaction. A finished job leaves the queue once its end is on disk.

  /// Puts a schedule in force. The queue must have been advanced to its origin, and no further.
  void adopt(std::shared_ptr<const queue::Schedule> schedule);
  /// Gives a queued job a new definition, within the rules of `QueuedJob::redefine`. Throws an InputError,
  /// and changes nothing, if the queue would pass its limit.
  void redefine(queue::JobId id, model::Job job);
  /// Starts and ends the reservations (tasks with no command) that are due by `time`.
  void advance(Timestamp time);
  /// Marks as running the commands that `starter` admits now.
  std::vector<queue::Transition> start_tasks(queue::TaskStarter& starter);
  /// Marks a running task as done or failed, or lets it wait for another attempt. One of a job that is
  /// stopping is forgotten.
  void end_task(queue::JobId id, const std::string& task, const orders::Status& status);
  /// Lets a task that never started wait again, at no cost to it.
  void take_back_task(queue::JobId id, const std::string& task);
  /// Makes another attempt the run of a task that is running.
  void replace_run(queue::JobId id, const std::string& task, const queue::Run& run);
  void open_attempt(const db::AttemptRow& attempt);
  void update_attempt(const db::AttemptRow& attempt);
  void note_memory_overrun(queue::JobId id, const db::MemoryOverrun& overrun) {
    write_behind([this, id, overrun] { journal_.record_memory_overrun(id, overrun); });
  }
  /// For a write to another table that belongs with this progress.
  void write_behind(Callback write);
  /// Calls back once all progress so far is on disk; at once if it is.
  void when_saved(Callback callback);

  // Hints for the planner about a queued job. They are not stored, since they are soon out of date.

  void set_expected_end(queue::JobId id, const std::string& task, Timestamp end);
  void set_measured(queue::JobId id, std::map<std::string, queue::Measured> measured) {
    queue_.find(id)->set_measured(std::move(measured));
  }
  void avoid_node(queue::JobId id, const std::string& node, Seconds span);
  void set_released(queue::JobId id, const std::string& task, bool released) {
    queue_.find_any(id)->set_released(task, released);
  }
  void hold_extra(queue::JobId id, const std::vector<std::string>& nodes, const queue::Demand& demand,
                  int times) {
    queue_.find_any(id)->hold_extra(nodes, demand, times);
  }
  void set_has_dispatcher(queue::JobId id, bool has_one) { queue_.find(id)->set_has_dispatcher(has_one); }
  void set_stalled(queue::JobId id, bool stalled) { queue_.find(id)->set_stalled(stalled); }

  // Moves between sites. Each commits at once, in one transaction with `also`, or throws and changes nothing.

  using AlsoWrite = std::function<void(queue::JobId)>;
  /// The job leaves the queue, but stays unfinished in the journal.
  void delegate(queue::JobId id, const AlsoWrite& also);
  /// Queues a delegated job again, unless it has ended.
  void take_back(queue::JobId id, const AlsoWrite& also);
  void end_delegated(queue::JobId id, const db::JobEnd& end, const AlsoWrite& also);
  void add_hosted(const model::Job& job, const AlsoWrite& also);
  /// Ends the job if it is queued.
  void end_hosted(queue::JobId id, const std::string& outcome, const AlsoWrite& also);

  /// Forgets the jobs that ended before this, a few at a time.
  void prune(Timestamp before);

 private:
  /// A write that is not on disk yet, or a callback that waits for those before it.
  struct Unsaved {
    Callback write;
    Callback saved;
  };

  /// Tasks of one job that were skipped or cancelled before they started.
  struct UnstartedRows {
    queue::JobId job = 0;
    std::shared_ptr<const queue::JobDefinition> definition;  ///< that numbers them
    Timestamp when;
    std::vector<std::pair<int, queue::TaskState>> copies;
    std::vector<Callback> waiters;
  };

  void enqueue(queue::QueuedJob job);
  void retire(queue::JobId id, Timestamp when);
  /// `definition` is the stored one, if that has been read already.
  void restore(const db::JobRow& row, std::optional<model::Job> definition = std::nullopt);
  void restore_stopping();
  /// `names` are the tasks to retry; with none, the whole job.
  void reopen(const wire::Call& call, queue::JobId id, std::vector<std::string> names,
              std::optional<model::Job> corrected, Callback queued);
  /// Throws an InputError unless the job has ended.
  db::JobRow ended_job(queue::JobId id) const;
  /// Throws an InputError if the job has ended.
  const queue::QueuedJob& unended_job(queue::JobId id) const;
  /// `text` is the stored form of `job`.
  void redefine_as(queue::JobId id, model::Job job, std::string text);
  /// Redefines a queued job in memory. None of its tasks starts until it has been planned again.
  void put_definition(queue::JobId id, model::Job job);
  std::vector<db::JobRow> append(std::vector<Submitted>& jobs, const std::string& file,
                                 const std::string& key);
  void expect_announcements(queue::JobId id, const model::Job& job);
  /// Judges afresh what the job waits for, and cancels what can never run.
  void await_jobs(queue::JobId id);
  /// For the jobs that wait for this one, which has ended, or whose `copies` have started or ended.
  void wake_dependents(queue::JobId id, const std::vector<std::string>& copies = {});
  void review_dependents(queue::JobId id);
  void wake_copies(queue::QueuedJob& job, const std::vector<std::string>& counterparts);
  void cancel_now(queue::QueuedJob& job, const queue::QueuedJob::Numbers& copies);
  void forget_stopped(queue::JobId id, const std::string& task);
  void finish_move(queue::JobId id, bool delegated = false);
  void record(const std::vector<queue::Transition>& transitions);
  void record_unstarted(const queue::QueuedJob& job, const queue::QueuedJob::Numbers& copies, Timestamp when);
  void write_rows(const UnstartedRows& rows, std::size_t count);
  bool has_rows_to_write(queue::JobId id) const;
  void note_if_finished(queue::JobId id);
  void note_end_of_reservation(const queue::QueuedJob& job, const std::string& copy,
                               const queue::Run& run) const;
  void save();
  void finish_slice(std::size_t count);
  /// Also waits for the job's rows that are written in slices.
  void when_saved(queue::JobId id, Callback callback);
  void notify(std::optional<Event> event);
  db::JobEnd end_of(const queue::QueuedJob& job, std::string outcome) const;

  const Clock& clock_;
  db::Database& database_;
  GroupCommit& commits_;
  std::function<void(Event)> on_event_;
  db::JobJournal journal_;
  queue::Queue queue_;
  std::map<queue::JobId, std::string> unreadable_;
  queue::Timetable timetable_{queue_};
  std::int64_t tasks_being_added_ = 0;
  SubmissionLimits limits_;
  PromisedEnds promised_ends_{database_};
  std::vector<Callback> observers_;
  std::vector<Callback> job_observers_;
  ReservationObserver on_reservation_end_;
  std::map<queue::JobId, Timestamp> restored_;
  std::optional<Seconds> clock_offset_;  ///< UTC less the monotonic clock, as the queue's times assume it
  std::vector<Unsaved> unsaved_;
  std::deque<UnstartedRows> unstarted_;  ///< those that are too many for one transaction
  std::set<queue::JobId> changed_jobs_;
  std::set<queue::JobId> finishing_;  ///< their ends are written, but they are still in the queue
  std::map<queue::JobId, std::set<queue::JobId>> dependents_;  ///< the queued jobs that wait for each job
  bool saving_ = false;
  std::unique_ptr<wire::Executor::Timer> save_retry_;
  Timestamp prune_before_;
  std::unique_ptr<wire::Executor::Timer> prune_more_;
  RequestPreparer preparer_;
};

}  // namespace blomers::service
