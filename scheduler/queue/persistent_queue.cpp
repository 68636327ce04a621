#include "scheduler/queue/persistent_queue.hpp"

#include <algorithm>
#include <iterator>
#include <span>
#include <utility>

#include "core/log.hpp"
#include "core/text.hpp"
#include "scheduler/queue/state/adjusted_job.hpp"
#include "scheduler/queue/state/attempt_result.hpp"
#include "scheduler/queue/stored_job.hpp"

namespace blomers::service {
namespace {

/// Of the rows of tasks that end together without a start, so many are written in one transaction.
constexpr std::size_t rows_at_once = 1000;

std::size_t name_length(const queue::JobDefinition& definition, int number) {
  return definition.job().tasks[definition.position_at(number)].name.size();
}

/// A row with a long name takes ten times its length on disk, and a skipped task needs none, since it follows
/// from the others.
bool is_worth_listing_skipped(const queue::JobDefinition& definition,
                              const queue::QueuedJob::Numbers& copies) {
  constexpr std::size_t most_bytes = 32 << 20;
  std::size_t bytes = 0;
  for (const int number : copies) bytes += name_length(definition, number);
  return bytes <= most_bytes;
}

/// How many of the last of these rows to write next: fewer if their names are long.
std::size_t slice_of(const queue::JobDefinition& definition,
                     std::span<const std::pair<int, queue::TaskState>> rows) {
  const std::size_t weight = 1 + name_length(definition, rows.empty() ? 0 : rows.back().first) / 64;
  return std::min(rows.size(), rows_at_once / weight);
}

std::string outcome_of_finished(const queue::QueuedJob& job) {
  return job.has_fatal_failure() ? "failed" : job.cancelled() > 0 ? "cancelled" : "done";
}

/// A restored job's tasks may all have ended before the restore.
db::JobEnd as_of_last_task(db::JobEnd end, const queue::QueuedJob& job, const db::JobJournal& journal) {
  if (job.cancelled() == 0) end.time = journal.latest_end(job.id()).value_or(end.time);
  return end;
}

}  // namespace

PersistentQueue::PersistentQueue(wire::Executor& executor, db::Database& database, GroupCommit& commits,
                                 std::function<void(Event)> on_event)
    : clock_(executor),
      database_(database),
      commits_(commits),
      on_event_(std::move(on_event)),
      journal_(database),
      save_retry_(executor.make_timer([this] { save(); })),
      prune_more_(executor.make_timer([this] { prune(prune_before_); })),
      preparer_(executor) {
  constexpr int fair_share_history = 10'000;
  for (const db::JobRow& row : journal_.finished("", fair_share_history))
    queue_.charge(row.user, row.end->core_time, row.end->time);
  for (const db::JobRow& row : journal_.unfinished()) restore(row);
  restore_stopping();
  timetable_ = queue::Timetable(queue_);
  now();
  for (const auto& [id, job] : queue_.jobs()) await_jobs(id);
  changed_jobs_.clear();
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

void PersistentQueue::restore(const db::JobRow& row, std::optional<model::Job> definition) {
  try {
    if (!definition) definition = read_definition(journal_.definition(row.id));
    queue::QueuedJob::Numbers unrecorded;
    enqueue(read_stored_job(journal_, row, *std::move(definition), clock_.utc(), &unrecorded));
    record_unstarted(*queue_.find(row.id), unrecorded, clock_.utc());
    if (queue_.find(row.id)->finished()) write_behind([this, id = row.id] { note_if_finished(id); });
    if (row.restored) restored_[row.id] = *row.restored;
  } catch (const InputError& error) {
    unreadable_[row.id] = error.what();
    log::warning("job {} {} of {} cannot be read, and is set aside: {}; {}", row.id, in_quotes(row.name),
                 printable(row.user), error.what(), unreadable_job_remedy(row.id));
  }
}

void PersistentQueue::enqueue(queue::QueuedJob job) {
  changed_jobs_.insert(job.id());
  queue_.add(std::move(job));
}

void PersistentQueue::retire(queue::JobId id, Timestamp when) {
  changed_jobs_.insert(id);
  queue_.retire(id, when);
  // The rows that it still has to write would be wrong if it were retried.
  for (UnstartedRows& rows : unstarted_) rows.job = rows.job == id ? 0 : rows.job;
}

void PersistentQueue::notify(std::optional<Event> event) {
  if (event) {
    on_event_(*event);
    for (const auto& observer : job_observers_) observer();
    changed_jobs_.clear();
  }
  for (const auto& observer : observers_) observer();
}

void PersistentQueue::cancel_now(queue::QueuedJob& job, const queue::QueuedJob::Numbers& copies) {
  std::vector<queue::Transition> transitions;
  queue::QueuedJob::Numbers unstarted;
  for (const int number : copies) {
    if (job.state_at(number) == queue::TaskState::running) {
      transitions.push_back(queue::cancel_running_task(job, job.name_at(number), clock_.utc()));
      changed_jobs_.insert(job.id());
    } else if (job.state_at(number) == queue::TaskState::waiting) {
      unstarted.push_back(number);
      std::ranges::copy(job.abandon(number), std::back_inserter(unstarted));
    }
  }
  record_unstarted(job, unstarted, clock_.utc());
  record(transitions);
}

void PersistentQueue::forget_stopped(queue::JobId id, const std::string& task) {
  queue_.stopped(id, task);
  if (!queue_.stopping().contains(id)) wake_dependents(id);
}

void PersistentQueue::adopt(std::shared_ptr<const queue::Schedule> schedule) {
  if (schedule != timetable_.schedule()) {
    queue::follow_estimates(*schedule, queue_);
    promised_ends_.note(*schedule, queue_);
  }
  timetable_.adopt(queue::without_outdated_starts(std::move(schedule), queue_));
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
  if (queue_.find(id) == nullptr) return forget_stopped(id, task);
  Timestamp end = now();
  if (restored_.contains(id) && status.started && status.real)  // it may have ended before the restore
    end = std::min(end, *status.started + *status.real + status.paused);
  record({queue::apply_attempt_result(*queue_.find(id), task, status, end)});
}

void PersistentQueue::take_back_task(queue::JobId id, const std::string& task) {
  queue::QueuedJob* job = queue_.find(id);
  if (job == nullptr) return forget_stopped(id, task);
  queue::Run run = job->runs().at(task);
  run.end = run.start;
  job->forget_run(task);
  if (job->cancelling().contains(task)) return cancel_now(*job, {job->number_of(task).value()});
  record({{id, task, run, queue::TaskState::waiting}});
}

void PersistentQueue::replace_run(queue::JobId id, const std::string& task, const queue::Run& run) {
  queue::QueuedJob& job = *queue_.find(id);
  job.set_released(task, false);
  job.record(task, run);
  record({{id, task, run, queue::TaskState::running}});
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

void PersistentQueue::record(const std::vector<queue::Transition>& transitions) {
  std::map<queue::JobId, std::vector<std::string>> awaited;
  for (const auto& [id, task, run, state, last_retries, skipped] : transitions) {
    const queue::QueuedJob& job = *queue_.find(id);
    const bool ended = state > queue::TaskState::running;
    if (ended) note_end_of_reservation(job, task, run);
    if (dependents_.contains(id)) awaited[id].push_back(task);
    const bool cancelling = state == queue::TaskState::running && job.cancelling().contains(task);
    const queue::RetryState retries = ended ? last_retries : job.retry_state(task);
    write_behind([this, job_id = id,
                  row = db::RunRow{task, std::string(cancelling ? "cancelling" : name_of(state)), run.nodes,
                                   run.cores, run.start, run.end, retries.failures, retries.losses,
                                   retries.memory_factor, retries.not_before, run.gpus}] {
      journal_.record_run(job_id, row);
      promised_ends_.save(job_id);
      note_if_finished(job_id);
    });
    record_unstarted(job, skipped, run.end);
  }
  for (const auto& [id, copies] : awaited) wake_dependents(id, copies);
}

/// A few rows go with the progress that caused them. A million would hold up every other write, so the rest
/// follow in slices. If a crash comes between, they are derived again at the next start.
void PersistentQueue::record_unstarted(const queue::QueuedJob& job, const queue::QueuedJob::Numbers& copies,
                                       Timestamp when) {
  if (copies.empty()) return;
  const queue::JobId id = job.id();
  UnstartedRows rows{id, job.shared_definition(), when};
  const bool lists_skipped = is_worth_listing_skipped(job.definition(), copies);
  for (const int number : copies) {
    if (lists_skipped || job.state_at(number) != queue::TaskState::skipped)
      rows.copies.emplace_back(number, job.state_at(number));
  }
  if (copies.size() > rows_at_once) {
    if (!rows.copies.empty()) unstarted_.push_back(std::move(rows));
    write_behind([this, id] { note_if_finished(id); });
    return review_dependents(id);
  }
  write_behind([this, few = std::move(rows)] {
    write_rows(few, few.copies.size());
    note_if_finished(few.job);
  });
  if (!dependents_.contains(id)) return;
  std::vector<std::string> names;
  for (const int number : copies) names.push_back(job.name_at(number));
  wake_dependents(id, names);
}

/// The last `count` of them.
void PersistentQueue::write_rows(const UnstartedRows& rows, std::size_t count) {
  for (const auto& [number, state] : std::span(rows.copies).last(count)) {
    journal_.record_run(
        rows.job,
        {rows.definition->name_at(number), std::string(name_of(state)), {}, 0, rows.when, rows.when});
  }
}

bool PersistentQueue::has_rows_to_write(queue::JobId id) const {
  return std::ranges::count(unstarted_, id, &UnstartedRows::job) > 0;
}

void PersistentQueue::note_if_finished(queue::JobId id) {
  const queue::QueuedJob* job = queue_.find(id);
  if (job != nullptr && job->finished() && !has_rows_to_write(id)) finishing_.insert(id);
}

void PersistentQueue::note_end_of_reservation(const queue::QueuedJob& job, const std::string& copy,
                                              const queue::Run& run) const {
  if (on_reservation_end_ && job.task(copy)->command.empty()) on_reservation_end_(job, copy, run);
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
  if (saving_ || (unsaved_.empty() && unstarted_.empty())) return;
  const std::size_t slice =
      unstarted_.empty() ? 0 : slice_of(*unstarted_.front().definition, unstarted_.front().copies);
  const auto written = std::make_shared<std::ptrdiff_t>(0);
  const auto write = [this, written, slice] {
    for (const Unsaved& entry : unsaved_) {
      if (entry.write) entry.write();
    }
    *written = std::ssize(unsaved_);
    if (slice > 0 && queue_.find(unstarted_.front().job) != nullptr) write_rows(unstarted_.front(), slice);
    for (const queue::JobId id : finishing_) {
      const queue::QueuedJob& job = *queue_.find(id);
      const db::JobEnd end = end_of(job, outcome_of_finished(job));
      journal_.record_end(id, restored_.contains(id) ? as_of_last_task(end, job, journal_) : end);
    }
  };
  const auto committed = [this, written, slice] {
    if (slice > 0) finish_slice(slice);
    saving_ = false;
    const std::vector saved(std::move_iterator(unsaved_.begin()),
                            std::move_iterator(unsaved_.begin() + *written));
    unsaved_.erase(unsaved_.begin(), unsaved_.begin() + *written);
    const std::set<queue::JobId> finished = std::exchange(finishing_, {});
    for (const queue::JobId id : finished) retire(id, clock_.utc());
    for (const queue::JobId id : finished) wake_dependents(id);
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

void PersistentQueue::finish_slice(std::size_t count) {
  UnstartedRows& rows = unstarted_.front();
  rows.copies.resize(queue_.find(rows.job) != nullptr ? rows.copies.size() - count : 0);
  if (!rows.copies.empty()) return;
  unsaved_.push_back({.write = [this, id = rows.job] { note_if_finished(id); }});
  for (Callback& waiter : rows.waiters) unsaved_.push_back({.saved = std::move(waiter)});
  unstarted_.pop_front();
}

void PersistentQueue::when_saved(queue::JobId id, Callback callback) {
  const auto last = std::find_if(unstarted_.rbegin(), unstarted_.rend(),
                                 [id](const UnstartedRows& rows) { return rows.job == id; });
  last != unstarted_.rend() ? last->waiters.push_back(std::move(callback)) : when_saved(std::move(callback));
}

void PersistentQueue::prune(Timestamp before) {
  prune_before_ = before;
  const auto more = std::make_shared<bool>(false);
  const auto awaited_jobs = [this] {  // a job's dependencies are judged again after a restart
    std::vector<queue::JobId> awaited;
    for (const auto& [id, job] : queue_.jobs()) {
      for (const model::JobDependency& dependency : job.job().after_jobs) awaited.push_back(dependency.job);
    }
    return awaited;
  };
  commits_.commit({.write = [=, this] { *more = journal_.prune(before, awaited_jobs); },
                   .committed =
                       [this, more] {
                         if (*more) prune_more_->start(Seconds{0.01});
                       }});
}

db::JobEnd PersistentQueue::end_of(const queue::QueuedJob& job, std::string outcome) const {
  return {clock_.utc(), std::move(outcome), job.done(), job.core_time(clock_.utc()),
          job.failed(), job.skipped()};
}

}  // namespace blomers::service
