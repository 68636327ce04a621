// The changes that users ask of the PersistentQueue.
#include <fmt/format.h>

#include "core/json.hpp"
#include "core/text.hpp"
#include "db/journal/announcement_store.hpp"
#include "planner/formats/job_options.hpp"
#include "planner/formats/jobs.hpp"
#include "planner/model/task_count.hpp"
#include "planner/slurm/identity.hpp"
#include "scheduler/queue/job_dependencies.hpp"
#include "scheduler/queue/persistent_queue.hpp"
#include "scheduler/queue/retry_plan.hpp"
#include "scheduler/queue/stored_job.hpp"

namespace blomers::service {
namespace {

int count_tasks(const model::Job& job) {
  return static_cast<int>(model::task_count(job));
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

struct RetriedJob {
  std::string stored_text;
  std::optional<model::Job> corrected;
  std::unique_ptr<const queue::JobDefinition> earlier;
  model::Job job;
  std::string text;  ///< of a corrected job
  std::shared_ptr<void> quota_claim;

  void read() {
    earlier = std::make_unique<const queue::JobDefinition>(read_definition(stored_text));
    if (corrected)
      text = dump_json(
          formats::job_to_json(corrected_definition(earlier->job(), *std::exchange(corrected, {}))));
    // As a restart would read it.
    job = text.empty() ? earlier->job() : read_definition(text);
  }
};

struct ModifiedJob {
  std::function<void(model::Job&)> change;
  std::shared_ptr<const queue::JobDefinition> earlier;
  model::Job job;
  std::string text;

  /// Does nothing if it is made from that already.
  void make_from(const std::shared_ptr<const queue::JobDefinition>& definition) {
    if (earlier == definition) return;
    job = definition->job();
    change(job);
    job.id = definition->job().id;  // a change may have read the definition anew
    text = dump_json(formats::job_to_json(job));
    earlier = definition;
  }
};

}  // namespace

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
      enqueue({submission->rows[i].id, std::move(submission->jobs[i].job), submission->rows[i].submitted});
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
      for (const auto& [copy, run] : job->runs()) note_end_of_reservation(*job, copy, run);
    }
    retire(id, now());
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
  if (job.finished() || has_rows_to_write(id))
    throw InputError(
        fmt::format("the job {} has tasks that are just ending; try again", in_quotes(job.job().name)));
  write_behind([this, id, forgotten = job.reopen(names), definition = job.shared_definition()] {
    for (const int number : forgotten) journal_.forget_runs(id, {definition->name_at(number)});
  });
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

db::JobRow PersistentQueue::ended_job(queue::JobId id) const {
  db::JobRow row = journal_.find(id).value();
  if (!row.end || queue_.find(id) != nullptr)
    throw InputError(fmt::format("the job {} has not ended yet", in_quotes(row.name)));
  return row;
}

const queue::QueuedJob& PersistentQueue::unended_job(queue::JobId id) const {
  const queue::QueuedJob* queued = queue_.find(id);
  if (queued == nullptr || queued->finished())
    throw InputError(fmt::format("the job {} has ended already", id));
  return *queued;
}

void PersistentQueue::reopen(const wire::Call& call, queue::JobId id, std::vector<std::string> names,
                             std::optional<model::Job> corrected, Callback queued) {
  const int copies = std::max(journal_.find(id).value().tasks, corrected ? count_tasks(*corrected) : 0);
  const auto retried =
      std::make_shared<RetriedJob>(RetriedJob{journal_.definition(id), std::move(corrected)});
  const auto write = [this, id, retried, caller = call.caller(), named = std::move(names)] {
    const db::JobRow row = ended_job(id);
    const std::string name = in_quotes(row.name);
    if (journal_.definition(id) != retried->stored_text)
      throw InputError(fmt::format("the job {} has just been changed; try again", name));
    const queue::JobDefinition& earlier = *retried->earlier;
    model::Job& job = retried->job;
    if (job.after_jobs != earlier.job().after_jobs) {
      resolve_dependencies(job, id, journal_);
      retried->text = dump_json(formats::job_to_json(job));
    }
    const RetryPlan plan = named.empty()
                               ? plan_retry(earlier, job, journal_, id)
                               : plan_retry(read_stored_job(journal_, row, job, clock_.utc()), named);
    if ((row.end->outcome == "done" && job == earlier.job() && named.empty()) ||
        plan.kept == count_tasks(job))
      throw InputError(fmt::format("the job {} is done, so there is nothing to retry", name));
    DependencyJudge judge(queue_, journal_);
    if (const auto obstacle = plan.kept == 0 ? judge.obstacle_of(job) : std::nullopt)
      throw InputError(fmt::format("the job {} waits for {}, which ended otherwise; retry that job first",
                                   name, judge.describe(*obstacle)));
    if (queue_.task_count() + tasks_being_added_ + count_tasks(job) > model::max_tasks)
      throw InputError(fmt::format("the queue would pass its limit of {} tasks", model::max_tasks));
    retried->quota_claim = limits_.admit(caller, {{&job, count_tasks(job) - plan.kept}}, queue_);
    journal_.reopen(id, plan.strays);
    for (const int number : plan.forgotten) journal_.forget_runs(id, {earlier.name_at(number)});
    journal_.rename_tasks(id, plan.renamed);
    if (!retried->text.empty())
      journal_.record_definition({id, job.name, job.user, job.priority, job.deadline, count_tasks(job)},
                                 retried->text);
    expect_announcements(id, job);
    promised_ends_.forget(id);
    return audit_subject(named, id, row.name);
  };
  const auto put_in_force = [this, id, retried, done = std::move(queued)] {
    retried->quota_claim.reset();
    restore(journal_.find(id).value(), std::move(retried->job));
    await_jobs(id);
    notify(Event::changed);
    done();
  };
  preparer_.run(
      call, copies, [retried] { retried->read(); },
      [this, call, write, put_in_force] { commits_.commit(call, "jobs.retry", write, put_in_force); });
}

void PersistentQueue::modify(const wire::Call& call, queue::JobId id, std::function<void(model::Job&)> change,
                             Callback changed) {
  const auto modified = std::make_shared<ModifiedJob>(ModifiedJob{std::move(change)});
  // The job may grow, or be modified by another request, at any time before this one is in force.
  const auto check = [this, id, modified, caller = call.caller()] {
    modified->make_from(unended_job(id).shared_definition());
    limits_.check_change(caller, modified->job, queue_);
    return audit_subject(id, modified->job.name);
  };
  const auto put_in_force = [this, id, modified, check, saved = std::move(changed)] {
    check();
    redefine_as(id, std::move(modified->job), std::move(modified->text));
    when_saved(saved);
  };
  call.attempt([&] {
    const auto definition = unended_job(id).shared_definition();
    preparer_.run(
        call, definition->copy_count(), [modified, definition] { modified->make_from(definition); },
        [this, call, check, put_in_force] { commits_.commit(call, "jobs.modify", check, put_in_force); });
  });
}

void PersistentQueue::cancel_tasks(const wire::Call& call, queue::JobId id, std::vector<std::string> names,
                                   Callback cancelled) {
  const auto write = [this, id, names]() -> std::string {
    const queue::QueuedJob* job = queue_.find(id);
    return job != nullptr ? audit_subject(names, id, job->job().name) : "";
  };
  commits_.commit(call, "jobs.cancel", write,
                  [this, id, named = std::move(names), saved = std::move(cancelled)] {
                    if (queue::QueuedJob* job = queue_.find(id)) cancel_now(*job, job->numbers_of(named));
                    notify(Event::changed);
                    when_saved(id, saved);
                  });
}

void PersistentQueue::expect_announcements(queue::JobId id, const model::Job& job) {
  for (const auto& [to, on] : job.announcements)
    db::AnnouncementStore(database_).expect(id, formats::announcement_names.at(static_cast<std::size_t>(on)),
                                            to);
}

void PersistentQueue::redefine(queue::JobId id, model::Job job) {
  std::string text = dump_json(formats::job_to_json(job));
  redefine_as(id, std::move(job), std::move(text));
}

void PersistentQueue::redefine_as(queue::JobId id, model::Job job, std::string text) {
  const db::JobRow row{id, job.name, job.user, job.priority, job.deadline, count_tasks(job)};
  if (queue_.task_count() + tasks_being_added_ + row.tasks - queue_.find(id)->task_count() > model::max_tasks)
    throw InputError(fmt::format("the queue would pass its limit of {} tasks", model::max_tasks));
  write_behind([this, row, definition = std::move(text)] { journal_.record_definition(row, definition); });
  put_definition(id, std::move(job));
}

void PersistentQueue::put_definition(queue::JobId id, model::Job job) {
  queue_.redefine(id, std::move(job));
  adopt(timetable_.schedule());
  on_event_(Event::redefined);
}

}  // namespace blomers::service
