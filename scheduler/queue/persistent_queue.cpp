#include "scheduler/queue/persistent_queue.hpp"

#include <fmt/format.h>

#include "core/json.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "db/journal/announcement_store.hpp"
#include "planner/formats/job_options.hpp"
#include "planner/formats/jobs.hpp"
#include "planner/slurm/identity.hpp"
#include "scheduler/queue/job_dependencies.hpp"
#include "scheduler/queue/retry_plan.hpp"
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

/// With no `tasks`, the whole job.
std::string audit_subject(const std::vector<std::string>& tasks, queue::JobId id, const std::string& name) {
  if (tasks.empty()) return audit_subject(id, name);
  return fmt::format("{} of {}",
                     tasks.size() == 1 ? "task " + in_quotes(tasks.front()) : counted(tasks.size(), "task"),
                     audit_subject(id, name));
}

std::set<std::string> changed_holds(std::set<std::string> holds, const std::vector<std::string>& names,
                                    bool held) {
  constexpr std::size_t most_holds = 10'000;
  const std::set<std::string_view> named(names.begin(), names.end());
  std::erase_if(holds, [&](const std::string& hold) {
    return named.contains(hold) || named.contains(model::base_name(hold));
  });
  for (const std::string& name : names) {
    const std::string task(model::base_name(name));
    if (held && !holds.contains(task)) holds.insert(name);
    if (!held && holds.contains(task))
      throw InputError(fmt::format("every copy of {} is held; release that task", in_quotes(task)));
  }
  if (holds.size() > most_holds)
    throw InputError(fmt::format(
        "at most {} copies of a job can be held one by one; hold their task, or the job", most_holds));
  return holds;
}

std::string audit_subject(const std::vector<db::JobRow>& jobs) {
  const std::string first = audit_subject(jobs.front().id, jobs.front().name);
  return jobs.size() == 1 ? first : fmt::format("{} to job {}", first, jobs.back().id);
}

std::string outcome_of_finished(const queue::QueuedJob& job) {
  return job.has_fatal_failure() ? "failed" : job.cancelled() > 0 ? "cancelled" : "done";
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
  for (const auto& [id, job] : queue_.jobs()) await_jobs(id);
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
    std::shared_ptr<void> quota_claim;
  };
  const auto submission = std::make_shared<Submission>(Submission{std::move(jobs)});
  const auto write = [this, submission, file, key, caller = call.caller()]() -> std::string {
    if (!key.empty()) submission->rows = journal_.submitted_with(caller.user, key);
    if (!submission->rows.empty()) {
      submission->jobs.clear();
      return "";
    }
    std::vector<SubmissionLimits::Addition> added;
    for (const Submitted& each : submission->jobs) added.push_back({&each.job, count_tasks(each.job)});
    std::shared_ptr<void> quota_claim = limits_.admit(caller, added, queue_);
    submission->rows = append(submission->jobs, file, key);
    std::int64_t tasks = 0;
    for (const db::JobRow& row : submission->rows) tasks += row.tasks;
    tasks_being_added_ += tasks;
    submission->quota_claim = std::move(quota_claim);
    submission->claim = std::shared_ptr<void>(nullptr, [this, tasks](void*) { tasks_being_added_ -= tasks; });
    if (queue_.task_count() + tasks_being_added_ <= model::max_tasks) return audit_subject(submission->rows);
    submission->claim.reset();
    submission->quota_claim.reset();
    throw wire::RpcError(wire::Fault::too_large,
                         fmt::format("the queue would pass its limit of {} tasks", model::max_tasks));
  };
  commits_.commit(call, "jobs.submit", write, [this, submission, accepted = std::move(accepted)] {
    for (std::size_t i = 0; i < submission->jobs.size(); ++i) {
      queue_.add({submission->rows[i].id, std::move(submission->jobs[i].job), submission->rows[i].submitted});
      queue_.find(submission->rows[i].id)->hold(submission->rows[i].held);
      await_jobs(submission->rows[i].id);
    }
    submission->quota_claim.reset();
    if (!submission->jobs.empty()) notify(Event::changed);
    accepted(submission->rows);
  });
}

std::vector<db::JobRow> PersistentQueue::append(std::vector<Submitted>& jobs, const std::string& file,
                                                const std::string& key) {
  std::vector<db::JobRow> rows;
  for (auto& [job, definition, allow_namesakes] : jobs) {
    const std::optional<db::JobRow> latest = journal_.latest_named(job.user, job.name);
    if (!allow_namesakes && !job.singleton && latest && !latest->end) {
      throw InputError({file},
                       fmt::format("a job named {} is in the queue already; cancel it, or rename this one",
                                   in_quotes(job.name)));
    }
    db::JobRow row{0, job.name, job.user, job.priority, job.deadline, count_tasks(job), clock_.utc()};
    if (!job.after_jobs.empty()) {
      resolve_dependencies(job, 0, journal_);
      definition = dump_json(formats::job_to_json(job));
    }
    row.id = journal_.append(row, key, definition);
    journal_.skip_ids(slurm::extra_ids(job));
    for (const model::Task& task : job.tasks) {
      if (!task.input_sizes.empty()) journal_.record_input_sizes(row.id, task.name, task.input_sizes);
    }
    row.held = job.hold;
    if (row.held) journal_.record_hold(row.id, true);
    expect_announcements(row.id, job);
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
    if (const queue::QueuedJob* job = queue_.find(id)) {
      for (const std::string& copy : job->running_tasks()) note_end_of_reservation(*job, copy);
    }
    queue_.retire(id, now());
    wake_dependents(id);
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

void PersistentQueue::hold_tasks(const wire::Call& call, queue::JobId id, std::vector<std::string> names,
                                 bool held, Callback changed) {
  const auto holds = std::make_shared<std::set<std::string>>();
  const auto write = [this, id, holds, held, named = std::move(names)]() -> std::string {
    const queue::QueuedJob* job = queue_.find(id);
    if (job == nullptr) return "";
    *holds = changed_holds(journal_.held_tasks(id), named, held);
    journal_.record_held_tasks(id, *holds);
    return audit_subject(named, id, job->job().name);
  };
  commits_.commit(call, held ? "jobs.hold" : "jobs.release", write,
                  [this, id, holds, saved = std::move(changed)] {
                    if (queue::QueuedJob* job = queue_.find(id)) job->set_held_tasks(*holds);
                    notify(Event::changed);
                    saved();
                  });
}

void PersistentQueue::retry_tasks(const wire::Call& call, queue::JobId id, std::vector<std::string> names,
                                  Callback queued) {
  if (queue_.find(id) == nullptr) return reopen(call, id, std::move(names), std::nullopt, std::move(queued));
  // It is applied first, as progress is, since the job's tasks go on starting and ending meanwhile.
  queue::QueuedJob& job = *queue_.find(id);
  if (job.finished())
    throw InputError(fmt::format("the job {} is ending; try again", in_quotes(job.job().name)));
  write_behind([this, id, forgotten = job.reopen(names)] { journal_.forget_runs(id, forgotten); });
  const std::string subject = audit_subject(names, id, job.job().name);
  await_jobs(id);
  adopt(timetable_.schedule());
  on_event_(Event::redefined);
  commits_.commit(
      call, "jobs.retry", [subject] { return std::string(subject); },
      [this, saved = std::move(queued)] { when_saved(saved); });
}

void PersistentQueue::retry(const wire::Call& call, queue::JobId id, Callback queued,
                            std::optional<model::Job> corrected) {
  reopen(call, id, {}, std::move(corrected), std::move(queued));
}

void PersistentQueue::reopen(const wire::Call& call, queue::JobId id, std::vector<std::string> names,
                             std::optional<model::Job> corrected, Callback queued) {
  const auto quota_claim = std::make_shared<std::shared_ptr<void>>();
  const auto write = [this, id, quota_claim, caller = call.caller(), given = std::move(corrected),
                      named = std::move(names)] {
    const db::JobRow row = journal_.find(id).value();
    const std::string name = in_quotes(row.name);
    if (!row.end || queue_.find(id) != nullptr)
      throw InputError(fmt::format("the job {} has not ended yet", name));
    const model::Job stored = formats::job_from_json(parse_json(journal_.definition(id)));
    model::Job job = given ? corrected_definition(stored, *given) : stored;
    if (given && job.after_jobs != stored.after_jobs) resolve_dependencies(job, id, journal_);
    const std::vector<db::RunRow> runs = journal_.runs(id);
    const RetryPlan plan = named.empty() ? plan_retry(stored, job, runs)
                                         : plan_retry(read_stored_job(journal_, row, clock_.utc()), named);
    const std::ptrdiff_t kept = std::ssize(runs) - std::ssize(plan.forgotten);
    if ((row.end->outcome == "done" && job == stored && named.empty()) || kept == count_tasks(job))
      throw InputError(fmt::format("the job {} is done, so there is nothing to retry", name));
    DependencyJudge judge(queue_, journal_);
    if (const auto obstacle = kept == 0 ? judge.obstacle_of(job) : std::nullopt)
      throw InputError(fmt::format("the job {} waits for {}, which ended otherwise; retry that job first",
                                   name, judge.describe(*obstacle)));
    if (queue_.task_count() + tasks_being_added_ + count_tasks(job) > model::max_tasks)
      throw InputError(fmt::format("the queue would pass its limit of {} tasks", model::max_tasks));
    *quota_claim = limits_.admit(caller, {{&job, count_tasks(job) - kept}}, queue_);
    journal_.reopen(id, plan.forgotten);
    journal_.rename_tasks(id, plan.renamed);
    if (given)
      journal_.record_definition({id, job.name, job.user, job.priority, job.deadline, count_tasks(job)},
                                 dump_json(formats::job_to_json(job)));
    expect_announcements(id, job);
    promised_ends_.forget(id);
    return audit_subject(named, id, row.name);
  };
  commits_.commit(call, "jobs.retry", write, [this, id, quota_claim, queued = std::move(queued)] {
    quota_claim->reset();
    restore(journal_.find(id).value());
    await_jobs(id);
    // If only skipped tasks were forgotten, they are skipped again, and no progress would end the job.
    if (const queue::QueuedJob* job = queue_.find(id); job != nullptr && job->finished()) {
      const auto& [task, run] = *job->runs().begin();
      record({{id, task, run, job->state_of(task)}});
    }
    notify(Event::changed);
    queued();
  });
}

void PersistentQueue::modify(const wire::Call& call, queue::JobId id, std::function<void(model::Job&)> change,
                             Callback changed) {
  const auto changed_job = [this, id, caller = call.caller(), apply = std::move(change)] {
    const queue::QueuedJob* queued = queue_.find(id);
    if (queued == nullptr || queued->finished())
      throw InputError(fmt::format("the job {} has ended already", id));
    model::Job job = queued->job();
    apply(job);
    job.id = id;  // a change may have read the definition anew
    limits_.check_change(caller, job, queue_);
    return job;
  };
  // The change is made again from the definition in memory, which may have grown since it was checked.
  commits_.commit(
      call, "jobs.modify", [id, changed_job] { return audit_subject(id, changed_job().name); },
      [this, id, changed_job, saved = std::move(changed)] {
        redefine(id, changed_job());
        when_saved(saved);
      });
}

void PersistentQueue::cancel_tasks(const wire::Call& call, queue::JobId id, std::vector<std::string> copies,
                                   Callback cancelled) {
  const auto write = [this, id, copies]() -> std::string {
    const queue::QueuedJob* job = queue_.find(id);
    return job != nullptr ? audit_subject(copies, id, job->job().name) : "";
  };
  commits_.commit(call, "jobs.cancel", write,
                  [this, id, named = std::move(copies), saved = std::move(cancelled)] {
                    if (queue::QueuedJob* job = queue_.find(id)) cancel_now(*job, named);
                    notify(Event::changed);
                    when_saved(saved);
                  });
}

void PersistentQueue::cancel_now(queue::QueuedJob& job, const std::vector<std::string>& copies) {
  std::vector<queue::Transition> transitions;
  for (const std::string& copy : copies) {
    if (job.task(copy) != nullptr)
      std::ranges::move(queue::cancel_task(job, copy, clock_.utc()), std::back_inserter(transitions));
  }
  record(transitions);
}

void PersistentQueue::expect_announcements(queue::JobId id, const model::Job& job) {
  for (const auto& [to, on] : job.announcements)
    db::AnnouncementStore(database_).expect(id, formats::announcement_names.at(static_cast<std::size_t>(on)),
                                            to);
}

void PersistentQueue::await_jobs(queue::JobId id) {
  queue::QueuedJob* job = queue_.find(id);
  if (job == nullptr || (job->job().after_jobs.empty() && !job->job().singleton)) return;
  DependencyJudge::Review review = DependencyJudge(queue_, journal_).review(*job);
  for (const model::JobDependency& dependency : review.awaited.pending)
    dependents_[dependency.job].insert(id);
  job->set_awaited(std::move(review.awaited));
  cancel_now(*job, review.impossible);
}

void PersistentQueue::wake_dependents(queue::JobId id, const std::vector<std::string>& copies) {
  const auto found = dependents_.find(id);
  if (found == dependents_.end()) return;
  const std::set<queue::JobId> dependents =
      copies.empty() ? std::move(dependents_.extract(found).mapped()) : found->second;
  // Most dependencies are on a job's end, and a sweep's progress must not cost each of them a review.
  const auto may_be_decided = [&](const model::JobDependency& dependency) {
    if (dependency.job != id || dependency.each) return false;
    return dependency.on == model::JobDependency::On::start ||
           std::ranges::any_of(copies, [&](const std::string& copy) {
             return copy == dependency.task ||
                    (model::base_name(copy) == dependency.task && queue_.find(id)->copies_left(copy) == 0);
           });
  };
  bool reviewed = false;
  for (const queue::JobId dependent : dependents) {
    queue::QueuedJob* job = queue_.find(dependent);
    if (job == nullptr) continue;
    if (copies.empty() || std::ranges::any_of(job->awaited().pending, may_be_decided)) {
      await_jobs(dependent);
      reviewed = true;
    } else if (!job->awaited().copies.empty()) {
      wake_copies(*job, copies);
    }
  }
  if (reviewed) on_event_(Event::job_finished);
}

void PersistentQueue::wake_copies(queue::QueuedJob& job, const std::vector<std::string>& counterparts) {
  DependencyJudge judge(queue_, journal_);
  std::vector<std::string> impossible;
  for (const std::string& counterpart : counterparts) {
    const std::string brackets = counterpart.substr(model::base_name(counterpart).size());
    for (const model::Task& task : job.job().tasks) {
      const std::string copy = task.name + brackets;
      if (!task.count || !job.awaited().copies.contains(copy)) continue;
      const auto verdict =
          judge.judge_copy(job.job(), model::copy_index(task, model::copy_named(task, copy).value()));
      if (verdict == DependencyJudge::Verdict::met) job.stop_awaiting(copy);
      if (verdict == DependencyJudge::Verdict::impossible) impossible.push_back(copy);
    }
  }
  cancel_now(job, impossible);
}

void PersistentQueue::forget_stopped(queue::JobId id, const std::string& task) {
  queue_.stopped(id, task);
  if (!queue_.stopping().contains(id)) wake_dependents(id);
}

void PersistentQueue::adopt(std::shared_ptr<const queue::Schedule> schedule) {
  if (schedule != timetable_.schedule()) {
    queue::follow_estimates(*schedule, queue_);
    promised_ends_.note(schedule->plan, queue_);
  }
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
  if (queue_.find(id) == nullptr) return forget_stopped(id, task);
  record(queue::apply_attempt_result(*queue_.find(id), task, status, now()));
}

void PersistentQueue::take_back_task(queue::JobId id, const std::string& task) {
  queue::QueuedJob* job = queue_.find(id);
  if (job == nullptr) return forget_stopped(id, task);
  queue::Run run = job->runs().at(task);
  run.end = run.start;
  job->forget_run(task);
  if (job->cancelling().contains(task)) return cancel_now(*job, {task});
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
  const bool moves = belongs != (queue_.find(id) != nullptr);
  if (moves) belongs ? restore(*row) : queue_.retire(id, clock_.utc());
  wake_dependents(id);
  notify(moves ? std::optional(Event::changed) : std::nullopt);
}

void PersistentQueue::record(const std::vector<queue::Transition>& transitions) {
  std::map<queue::JobId, std::vector<std::string>> awaited;
  for (const auto& [id, task, run, state] : transitions) {
    if (state != queue::TaskState::running && state != queue::TaskState::waiting && !run.nodes.empty())
      note_end_of_reservation(*queue_.find(id), task);
    if (dependents_.contains(id)) awaited[id].push_back(task);
    const bool cancelling =
        state == queue::TaskState::running && queue_.find(id)->cancelling().contains(task);
    const queue::RetryState retries = queue_.find(id)->retry_state(task);
    write_behind([this, job_id = id,
                  row = db::RunRow{task, std::string(cancelling ? "cancelling" : name_of(state)), run.nodes,
                                   run.cores, run.start, run.end, retries.failures, retries.losses,
                                   retries.memory_factor, retries.not_before, run.gpus}] {
      journal_.record_run(job_id, row);
      promised_ends_.save(job_id);
      const queue::QueuedJob* job = queue_.find(job_id);
      if (job != nullptr && job->finished() && finishing_.insert(job_id).second)
        journal_.record_end(job_id, end_of(*job, outcome_of_finished(*job)));
    });
  }
  for (const auto& [id, copies] : awaited) wake_dependents(id, copies);
}

void PersistentQueue::note_end_of_reservation(const queue::QueuedJob& job, const std::string& copy) const {
  if (on_reservation_end_ && job.task(copy)->command.empty()) on_reservation_end_(job, copy);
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

void PersistentQueue::prune(Timestamp before) {
  const auto more = std::make_shared<bool>(false);
  const auto write = [this, before, more] {
    // A job's dependencies are judged again after a restart.
    std::vector<queue::JobId> awaited;
    for (const auto& [id, job] : queue_.jobs()) {
      for (const model::JobDependency& dependency : job.job().after_jobs) awaited.push_back(dependency.job);
    }
    *more = journal_.prune(before, awaited);
  };
  commits_.commit({.write = write, .committed = [this, before, more] {
                     if (*more) prune(before);
                   }});
}

db::JobEnd PersistentQueue::end_of(const queue::QueuedJob& job, std::string outcome) const {
  return {clock_.utc(), std::move(outcome), job.done(), job.core_time(clock_.utc()),
          job.failed(), job.skipped()};
}

}  // namespace blomers::service
