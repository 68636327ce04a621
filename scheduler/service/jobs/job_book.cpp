#include "scheduler/service/jobs/job_book.hpp"

#include <fmt/format.h>

#include "core/json.hpp"
#include "core/text.hpp"
#include "scheduler/formats/jobs.hpp"

namespace blomers::service {
namespace {

int count_tasks(const model::Job& job) {
  int count = 0;
  for (const model::Task& task : job.tasks) count += model::copy_count(task);
  return count;
}

std::string audit_subject(const std::vector<db::JobRow>& jobs) {
  const std::string first = fmt::format("job {} {}", jobs.front().id, in_quotes(jobs.front().name));
  return jobs.size() == 1 ? first : fmt::format("{} to job {}", first, jobs.back().id);
}

}  // namespace

std::string_view name_of(queue::Run::State state) {
  return state == queue::Run::State::done ? "done" : "running";
}

JobBook::JobBook(wire::EventLoop& loop, const Clock& clock, db::Database& database, Ledger& ledger,
                 std::function<void(Event)> on_event)
    : clock_(clock),
      ledger_(ledger),
      on_event_(std::move(on_event)),
      journal_(database),
      retry_(loop, [this] { save_transitions(); }) {
  constexpr int jobs_that_still_weigh = 10'000;
  for (const db::JobRow& row : journal_.finished("", jobs_that_still_weigh))
    queue_.charge(row.user, row.end->core_time, row.end->time);
  for (const db::JobRow& row : journal_.unfinished()) {
    try {
      restore(row);
    } catch (const InputError& error) {
      throw Error(
          fmt::format("{}: job {} cannot be read: {}", database.file().string(), row.id, error.what()));
    }
  }
}

void JobBook::restore(const db::JobRow& row) {
  queue::QueuedJob job(row.id, formats::job_from_json(parse_json(journal_.definition(row.id))),
                       row.submitted);
  for (db::RunRow& run : journal_.runs(row.id)) {
    using enum queue::Run::State;
    job.record(run.task, {run.state == name_of(done) ? done : running, std::move(run.nodes), run.cores,
                          run.start, run.end});
  }
  queue_.add(std::move(job));
}

void JobBook::submit(const wire::Call& call, std::vector<Submitted> jobs, const std::string& file,
                     const std::string& key, std::function<void(const std::vector<db::JobRow>&)> accepted) {
  struct Submission {
    std::vector<Submitted> jobs;
    std::vector<db::JobRow> rows;
    std::shared_ptr<void> claim;  ///< counts its tasks against the limit until it is settled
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
  ledger_.commit(call, "jobs.submit", write, [this, submission, accepted = std::move(accepted)] {
    for (std::size_t i = 0; i < submission->jobs.size(); ++i) {
      queue_.add({submission->rows[i].id, std::move(submission->jobs[i].job), submission->rows[i].submitted});
    }
    if (!submission->jobs.empty()) on_event_(Event::changed);
    accepted(submission->rows);
  });
}

std::vector<db::JobRow> JobBook::append(const std::vector<Submitted>& jobs, const std::string& file,
                                        const std::string& key) {
  std::vector<db::JobRow> rows;
  for (const auto& [job, definition] : jobs) {
    if (const auto namesake = journal_.latest_named(job.name); namesake && !namesake->end) {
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

void JobBook::cancel(const wire::Call& call, queue::JobId id, std::function<void()> cancelled) {
  const auto write = [this, id]() -> std::string {
    const queue::QueuedJob* job = queue_.find(id);
    if (job == nullptr) return "";
    journal_.record_end(id, end_of(*job, "cancelled"));
    return fmt::format("job {} {}", id, in_quotes(job->job().name));
  };
  ledger_.commit(call, "jobs.cancel", write, [this, id, cancelled = std::move(cancelled)] {
    queue_.retire(id, clock_.utc());
    on_event_(Event::changed);
    cancelled();
  });
}

void JobBook::record(std::vector<queue::Transition> transitions) {
  unsaved_.insert(unsaved_.end(), std::move_iterator(transitions.begin()),
                  std::move_iterator(transitions.end()));
  if (!retry_.pending()) save_transitions();
}

void JobBook::save_transitions() {
  if (saving_ || unsaved_.empty()) return;
  struct Progress {
    std::size_t written = 0;
    std::set<queue::JobId> finished;
  };
  const auto progress = std::make_shared<Progress>();
  const auto write = [this, progress] {
    for (const auto& [id, task, run] : unsaved_) {
      const queue::QueuedJob* job = queue_.find(id);
      if (job == nullptr) continue;
      journal_.record_run(id,
                          {task, std::string(name_of(run.state)), run.nodes, run.cores, run.start, run.end});
      if (job->finished() && progress->finished.insert(id).second)
        journal_.record_end(id, end_of(*job, "done"));
    }
    progress->written = unsaved_.size();
  };
  const auto committed = [this, progress] {
    saving_ = false;
    unsaved_.erase(unsaved_.begin(), unsaved_.begin() + static_cast<std::ptrdiff_t>(progress->written));
    for (const queue::JobId id : progress->finished) queue_.retire(id, clock_.utc());
    if (!progress->finished.empty()) on_event_(Event::job_finished);
    save_transitions();
  };
  saving_ = true;
  ledger_.commit({write, committed, [this](const std::exception_ptr&) {
                    saving_ = false;
                    retry_.start(Seconds{2});
                  }});
}

void JobBook::prune(Timestamp before) {
  const auto more = std::make_shared<bool>(false);
  ledger_.commit({.write = [this, before, more] { *more = journal_.prune(before); },
                  .committed =
                      [this, before, more] {
                        if (*more) prune(before);
                      }});
}

db::JobEnd JobBook::end_of(const queue::QueuedJob& job, std::string outcome) const {
  return {clock_.utc(), std::move(outcome), job.done(), job.core_time(clock_.utc())};
}

}  // namespace blomers::service
