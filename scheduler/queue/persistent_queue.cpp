#include "scheduler/queue/persistent_queue.hpp"

#include <fmt/format.h>

#include "core/json.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "planner/formats/jobs.hpp"
#include "scheduler/queue/state/adjusted_job.hpp"
#include "scheduler/queue/state/attempt_result.hpp"
#include "scheduler/queue/stored_job.hpp"

namespace blomers::service {
namespace {

int count_tasks(const model::Job& job) {
  int count = 0;
  for (const model::Task& task : job.tasks) count += model::copy_count(task);
  return count;
}

std::string audit_subject(queue::JobId id, const std::string& name) {
  return fmt::format("job {} {}", id, in_quotes(name));
}

std::string audit_subject(const std::vector<db::JobRow>& jobs) {
  const std::string first = audit_subject(jobs.front().id, jobs.front().name);
  return jobs.size() == 1 ? first : fmt::format("{} to job {}", first, jobs.back().id);
}

/// The runs that a retry forgets: those that did not succeed or fail harmlessly, and all after a failure.
std::vector<std::string> runs_to_repeat(const model::Job& job, const std::vector<db::RunRow>& runs) {
  std::set<std::string_view> failed;
  for (const db::RunRow& run : runs) {
    if (run.state == "failed") failed.insert(model::base_name(run.task));
  }
  std::set<std::string_view> downstream;
  for (const int position : model::precedence_order(job)) {
    const model::Task& task = job.tasks[position];
    if (task.execution.may_fail) failed.erase(task.name);
    for (const model::Dependency& before : task.after) {
      if (failed.contains(before.task) || downstream.contains(before.task)) downstream.insert(task.name);
    }
  }
  std::vector<std::string> tasks;
  for (const db::RunRow& run : runs) {
    const std::string_view name = model::base_name(run.task);
    const bool kept = run.state == "done" || (run.state == "failed" && !failed.contains(name));
    if (!kept || downstream.contains(name)) tasks.push_back(run.task);
  }
  return tasks;
}

}  // namespace

PersistentQueue::PersistentQueue(wire::Executor& executor, db::Database& database, GroupCommit& commits,
                                 std::function<void(Event)> on_event)
    : clock_(executor),
      database_(database),
      commits_(commits),
      on_event_(std::move(on_event)),
      journal_(database),
      save_retry_(executor.make_timer([this] { save(); })) {
  constexpr int fair_share_history = 10'000;
  for (const db::JobRow& row : journal_.finished("", fair_share_history))
    queue_.charge(row.user, row.end->core_time, row.end->time);
  for (const db::JobRow& row : journal_.unfinished()) restore(row);
  restore_stopping();
  timetable_ = queue::Timetable(queue_);
  now();
}

void PersistentQueue::restore_stopping() {
  std::map<queue::JobId, std::set<std::string>> open;
  for (const db::AttemptRow& attempt : journal_.open_attempts()) open[attempt.job].insert(attempt.task);
  for (const auto& [id, tasks] : open) {
    const std::optional<db::JobRow> row = journal_.find(id);
    if (!row || !row->end) continue;
    log::failures_of([&, &open_tasks = tasks] {
      queue::QueuedJob job = read_stored_job(journal_, *row, clock_.utc());
      for (const std::string& task : std::set(job.running_tasks())) {
        if (!open_tasks.contains(task)) job.forget_run(task);
      }
      queue_.add_stopping(std::move(job), clock_.utc());
    });
  }
}

Timestamp PersistentQueue::now() {
  constexpr Seconds least_step{0.25};
  const Instant before = clock_.monotonic();
  const Timestamp utc = clock_.utc();
  // If we were held up between the readings, their difference means nothing.
  if (clock_.monotonic() - before > least_step / 4) return utc;
  const Seconds offset = utc.time_since_epoch() - before.time_since_epoch();
  const Seconds step = offset - clock_offset_.value_or(offset);
  if (clock_offset_ && std::chrono::abs(step) < least_step) return utc;
  if (!std::exchange(clock_offset_, offset)) return utc;
  queue_.follow_clock(step);
  if (step < Seconds{0}) timetable_.follow_clock(step);
  on_event_(Event::clock_set);
  return utc;
}

void PersistentQueue::note_restore(Timestamp backup) {
  database_.transaction([&] { journal_.record_restore(backup); });
  for (const auto& [id, job] : queue_.jobs()) restored_[id] = backup;
}

std::optional<Timestamp> PersistentQueue::restored_from(queue::JobId id) const {
  const auto found = restored_.find(id);
  return found != restored_.end() ? std::optional(found->second) : std::nullopt;
}

void PersistentQueue::restore(const db::JobRow& row) {
  try {
    queue_.add(read_stored_job(journal_, row, clock_.utc()));
    if (row.restored) restored_[row.id] = *row.restored;
  } catch (const InputError& error) {
    unreadable_[row.id] = error.what();
    log::warning("job {} {} of {} cannot be read, and is set aside: {}; {}", row.id, in_quotes(row.name),
                 printable(row.user), error.what(), unreadable_job_remedy(row.id));
  }
}

void PersistentQueue::notify(std::optional<Event> event) const {
  if (event) {
    on_event_(*event);
    for (const auto& observer : job_observers_) observer();
  }
  for (const auto& observer : observers_) observer();
}

void PersistentQueue::submit(const wire::Call& call, std::vector<Submitted> jobs, const std::string& file,
                             const std::string& key,
                             std::function<void(const std::vector<db::JobRow>&)> accepted) {
  struct Submission {
    std::vector<Submitted> jobs;
    std::vector<db::JobRow> rows;
    std::shared_ptr<void> claim;  ///< counts its tasks against the limit until they are queued
  };
  const auto submission = std::make_shared<Submission>(Submission{std::move(jobs)});
  const auto write = [this, submission, file, key, user = call.caller().user]() -> std::string {
    if (!key.empty()) submission->rows = journal_.submitted_with(user, key);
    if (!submission->rows.empty()) {
      submission->jobs.clear();
      return "";
    }
    submission->rows = append(submission->jobs, file, key);
    std::int64_t tasks = 0;
    for (const db::JobRow& row : submission->rows) tasks += row.tasks;
    tasks_being_added_ += tasks;
    submission->claim = std::shared_ptr<void>(nullptr, [this, tasks](void*) { tasks_being_added_ -= tasks; });
    if (queue_.task_count() + tasks_being_added_ <= model::max_tasks) return audit_subject(submission->rows);
    submission->claim.reset();
    throw wire::RpcError(wire::Fault::too_large,
                         fmt::format("the queue would pass its limit of {} tasks", model::max_tasks));
  };
  commits_.commit(call, "jobs.submit", write, [this, submission, accepted = std::move(accepted)] {
    for (std::size_t i = 0; i < submission->jobs.size(); ++i) {
      queue_.add({submission->rows[i].id, std::move(submission->jobs[i].job), submission->rows[i].submitted});
    }
    if (!submission->jobs.empty()) notify(Event::changed);
    accepted(submission->rows);
  });
}

std::vector<db::JobRow> PersistentQueue::append(const std::vector<Submitted>& jobs, const std::string& file,
                                                const std::string& key) {
  std::vector<db::JobRow> rows;
  for (const auto& [job, definition, allow_namesakes] : jobs) {
    const std::optional<db::JobRow> latest = journal_.latest_named(job.user, job.name);
    if (!allow_namesakes && latest && !latest->end) {
      throw InputError({file},
                       fmt::format("a job named {} is in the queue already; cancel it, or rename this one",
                                   in_quotes(job.name)));
    }
    db::JobRow row{0, job.name, job.user, job.priority, job.deadline, count_tasks(job), clock_.utc()};
    row.id = journal_.append(row, key, definition);
    rows.push_back(std::move(row));
  }
  return rows;
}

void PersistentQueue::cancel(const wire::Call& call, queue::JobId id, Callback cancelled) {
  const auto write = [this, id]() -> std::string {
    if (unreadable_.contains(id)) {
      journal_.record_end(id, {clock_.utc(), "cancelled"});
      return audit_subject(id, journal_.find(id).value().name);
    }
    const queue::QueuedJob* job = queue_.find(id);
    if (job == nullptr) return "";
    journal_.record_end(id, end_of(*job, "cancelled"));
    return audit_subject(id, job->job().name);
  };
  commits_.commit(call, "jobs.cancel", write, [this, id, cancelled = std::move(cancelled)] {
    unreadable_.erase(id);
    queue_.retire(id, now());
    notify(Event::changed);
    cancelled();
  });
}

void PersistentQueue::hold(const wire::Call& call, queue::JobId id, bool held, Callback changed) {
  const auto write = [this, id, held]() -> std::string {
    const queue::QueuedJob* job = queue_.find(id);
    if (job == nullptr) return "";
    journal_.record_hold(id, held);
    return audit_subject(id, job->job().name);
  };
  commits_.commit(call, held ? "jobs.hold" : "jobs.release", write,
                  [this, id, held, changed = std::move(changed)] {
                    if (queue::QueuedJob* job = queue_.find(id)) job->hold(held);
                    notify(Event::changed);
                    changed();
                  });
}

void PersistentQueue::retry(const wire::Call& call, queue::JobId id, Callback queued,
                            std::optional<model::Job> /*corrected*/) {
  const auto write = [this, id] {
    const db::JobRow row = journal_.find(id).value();
    const std::string name = in_quotes(row.name);
    if (!row.end || queue_.find(id) != nullptr)
      throw InputError(fmt::format("the job {} has not ended yet", name));
    const model::Job job = formats::job_from_json(parse_json(journal_.definition(id)));
    const std::vector<db::RunRow> runs = journal_.runs(id);
    const std::vector<std::string> repeated = runs_to_repeat(job, runs);
    if (row.end->outcome == "done" || (repeated.empty() && std::ssize(runs) == row.tasks))
      throw InputError(fmt::format("the job {} is done, so there is nothing to retry", name));
    journal_.reopen(id, repeated);
    return audit_subject(id, row.name);
  };
  commits_.commit(call, "jobs.retry", write, [this, id, queued = std::move(queued)] {
    restore(journal_.find(id).value());
    notify(Event::changed);
    queued();
  });
}

void PersistentQueue::adopt(std::shared_ptr<const queue::Schedule> schedule) {
  if (schedule != timetable_.schedule()) queue::follow_estimates(*schedule, queue_);
  timetable_.adopt(queue::without_outdated_starts(std::move(schedule), queue_));
}

void PersistentQueue::redefine(queue::JobId id, model::Job job) {
  const db::JobRow row{id, job.name, job.user, job.priority, job.deadline, count_tasks(job)};
  if (queue_.task_count() + tasks_being_added_ + row.tasks - queue_.find(id)->task_count() > model::max_tasks)
    throw InputError(fmt::format("the queue would pass its limit of {} tasks", model::max_tasks));
  write_behind([this, row, definition = dump_json(formats::job_to_json(job))] {
    journal_.record_definition(row, definition);
  });
  put_definition(id, std::move(job));
}

void PersistentQueue::put_definition(queue::JobId id, model::Job job) {
  queue_.redefine(id, std::move(job));
  adopt(timetable_.schedule());
  on_event_(Event::redefined);
}

void PersistentQueue::advance(Timestamp time) {
  record(timetable_.advance(queue_, time));
}

std::vector<queue::Transition> PersistentQueue::start_tasks(queue::TaskStarter& starter) {
  std::vector<queue::Transition> starts = starter.admit(queue_, now());
  record(starts);
  return starts;
}

void PersistentQueue::end_task(queue::JobId id, const std::string& task, const orders::Status& status) {
  if (queue_.find(id) == nullptr) return queue_.stopped(id, task);
  record(queue::apply_attempt_result(*queue_.find(id), task, status, now()));
}

void PersistentQueue::take_back_task(queue::JobId id, const std::string& task) {
  queue::QueuedJob* job = queue_.find(id);
  if (job == nullptr) return queue_.stopped(id, task);
  queue::Run run = job->runs().at(task);
  run.end = run.start;
  job->forget_run(task);
  record({{id, task, run, queue::TaskState::waiting}});
}

void PersistentQueue::open_attempt(const db::AttemptRow& attempt) {
  write_behind([this, attempt] { journal_.open_attempt(attempt); });
}

void PersistentQueue::update_attempt(const db::AttemptRow& attempt) {
  write_behind([this, attempt] { journal_.update_attempt(attempt); });
}

void PersistentQueue::set_expected_end(queue::JobId id, const std::string& task, Timestamp end) {
  queue_.find_any(id)->set_expected_end(task, end);
}

void PersistentQueue::avoid_node(queue::JobId id, const std::string& node, Seconds span) {
  queue_.find(id)->avoid_node(node, now() + span);
}

void PersistentQueue::delegate(queue::JobId id, const AlsoWrite& also) {
  database_.transaction([&] { also(id); });
  finish_move(id, true);
}

void PersistentQueue::take_back(queue::JobId id, const AlsoWrite& also) {
  database_.transaction([&] { also(id); });
  finish_move(id);
}

void PersistentQueue::end_delegated(queue::JobId id, const db::JobEnd& end, const AlsoWrite& also) {
  database_.transaction([&] {
    journal_.record_end(id, end);
    also(id);
  });
  finish_move(id);
}

void PersistentQueue::add_hosted(const model::Job& job, const AlsoWrite& also) {
  const Json definition = formats::job_to_json(job);
  // Read back, so that a job which could not be restored is refused.
  const int tasks = queue::QueuedJob(0, formats::job_from_json(definition), {}).task_count();
  db::JobRow row{0, job.name, job.user, job.priority, std::nullopt, tasks, clock_.utc()};
  database_.transaction([&] {
    row.id = journal_.append(row, "", dump_json(definition));
    also(row.id);
  });
  finish_move(row.id);
}

void PersistentQueue::end_hosted(queue::JobId id, const std::string& outcome, const AlsoWrite& also) {
  database_.transaction([&] {
    if (const queue::QueuedJob* job = queue_.find(id)) journal_.record_end(id, end_of(*job, outcome));
    also(id);
  });
  finish_move(id);
}

/// Brings the queue into line with what has just been committed.
void PersistentQueue::finish_move(queue::JobId id, bool delegated) {
  const std::optional<db::JobRow> row = journal_.find(id);
  if (!row || row->end) unreadable_.erase(id);
  const bool belongs = row && !row->end && !delegated;
  if (belongs == (queue_.find(id) != nullptr)) return notify(std::nullopt);
  belongs ? restore(*row) : queue_.retire(id, clock_.utc());
  notify(Event::changed);
}

void PersistentQueue::record(const std::vector<queue::Transition>& transitions) {
  for (const auto& [id, task, run, state] : transitions) {
    const queue::RetryState retries = queue_.find(id)->retry_state(task);
    write_behind(
        [this, job_id = id,
         row = db::RunRow{task, std::string(name_of(state)), run.nodes, run.cores, run.start, run.end,
                          retries.failures, retries.losses, retries.memory_factor, retries.not_before}] {
          journal_.record_run(job_id, row);
          const queue::QueuedJob* job = queue_.find(job_id);
          if (job != nullptr && job->finished() && finishing_.insert(job_id).second)
            journal_.record_end(job_id, end_of(*job, job->has_fatal_failure() ? "failed" : "done"));
        });
  }
}

void PersistentQueue::write_behind(Callback write) {
  unsaved_.push_back({.write = std::move(write)});
  if (!save_retry_->pending()) save();
}

void PersistentQueue::when_saved(Callback callback) {
  if (unsaved_.empty()) return callback();
  unsaved_.push_back({.saved = std::move(callback)});
}

void PersistentQueue::save() {
  if (saving_ || unsaved_.empty()) return;
  const auto written = std::make_shared<std::ptrdiff_t>(0);
  const auto write = [this, written] {
    for (const Unsaved& entry : unsaved_) {
      if (entry.write) entry.write();
    }
    *written = std::ssize(unsaved_);
  };
  const auto committed = [this, written] {
    saving_ = false;
    const std::vector saved(std::move_iterator(unsaved_.begin()),
                            std::move_iterator(unsaved_.begin() + *written));
    unsaved_.erase(unsaved_.begin(), unsaved_.begin() + *written);
    const std::set<queue::JobId> finished = std::exchange(finishing_, {});
    for (const queue::JobId id : finished) queue_.retire(id, clock_.utc());
    for (const Unsaved& entry : saved) {
      if (entry.saved) log::failures_of(entry.saved);
    }
    notify(finished.empty() ? std::nullopt : std::optional(Event::job_finished));
    save();
  };
  saving_ = true;
  commits_.commit({write, committed, [this](const std::exception_ptr&) {
                     saving_ = false;
                     finishing_.clear();
                     save_retry_->start(Seconds{2});
                   }});
}

void PersistentQueue::prune(Timestamp before) {
  const auto more = std::make_shared<bool>(false);
  commits_.commit({.write = [this, before, more] { *more = journal_.prune(before); },
                   .committed =
                       [this, before, more] {
                         if (*more) prune(before);
                       }});
}

db::JobEnd PersistentQueue::end_of(const queue::QueuedJob& job, std::string outcome) const {
  return {clock_.utc(), std::move(outcome), job.done(), job.core_time(clock_.utc()),
          job.failed(), job.skipped()};
}

}  // namespace blomers::service
