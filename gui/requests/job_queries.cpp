#include "gui/requests/job_queries.hpp"

#include <QHash>
#include <algorithm>
#include <tuple>
#include <utility>

#include "gui/remote/older_scheduler.hpp"
#include "gui/remote/parse.hpp"
#include "planner/explain/explanation.hpp"
#include "planner/formats/jobs.hpp"

namespace blomers::gui {
namespace {

constexpr int unfinished_in_a_page = 500;
constexpr int finished_in_a_page = 200;
constexpr int attempts_in_a_page = 500;

JobCursor cursor_after(const JobList& list) {
  JobCursor next{std::nullopt, std::nullopt};
  int finished = 0;
  std::pair<double, qint64> earliest{JobCursor::unbounded, 0};
  for (const QueuedJob& job : list.jobs) {
    if (job.active() && list.more) next.after = std::max(job.id, next.after.value_or(0));
    if (job.active()) continue;
    ++finished;
    earliest = std::min(earliest, {job.end.value_or(JobCursor::unbounded), job.id});
  }
  if (finished == finished_in_a_page) std::tie(next.ended_before, next.below) = earliest;
  return next;
}

/// What a task's state must be, as far as its latest attempt shows.
TaskRun run_from_attempt(const Json& attempt, bool job_has_failures) {
  const bool is_running = member(attempt, "outcome") == "running";
  const bool succeeded = member(attempt, "outcome") == "exited" && member(attempt, "exit") == 0;
  const bool was_stopped = member(attempt, "outcome") == "stopped";
  TaskRun run{text_in(attempt, "task"),
              is_running         ? "running"
              : succeeded        ? "done"
              : was_stopped      ? "cancelled"
              : job_has_failures ? "failed"
                                 : "waiting",
              texts_in(attempt, "nodes"),
              number_in(attempt, attempt.contains("started") ? "started" : "given")};
  if (const auto took = number_in(attempt, "real_seconds"); took && run.start) run.end = *run.start + *took;
  return run;
}

void add_attempt(TaskRun& run, const Json& attempt) {
  ++run.attempts;
  const std::optional<double> given = number_in(attempt, "given");
  const std::optional<double> promised = number_in(attempt, "promised_end");
  if (given && promised) run.expected = *promised - *given;
  run.cpu_seconds = number_in(attempt, "cpu_seconds");
  run.memory = number_in(attempt, "memory_bytes");
  run.outcome = text_in(attempt, "summary");
  run.files = {text_in(attempt, "host"), text_in(attempt, "output"), text_in(attempt, "errors"),
               member(attempt, "remote") == true};
}

/// Fetches each of `pages` in turn. Where several have a task, the earliest page is believed.
void fetch_task_pages(Session& session, std::vector<Json> pages, JobTasks known,
                      const Callback<JobTasks>& reply) {
  if (pages.empty()) return reply({std::move(known)});
  const Json params = pages.front();
  pages.erase(pages.begin());
  session.call<JobTasks>({}, "jobs.get", params, read_tasks, [=, &session](Result<JobTasks> page) mutable {
    if (!page.value) return reply(std::move(page));
    QSet<QString> listed;
    for (const TaskRun& run : known.runs) listed << run.task;
    for (TaskRun& run : page.value->runs) {
      if (!listed.contains(run.task)) known.runs.push_back(std::move(run));
    }
    fetch_task_pages(session, std::move(pages), std::move(known), reply);
  });
}

JobExplanation read_explanation(const Json& result) {
  const explain::Explanation explanation = explain::explanation_from_json(result);
  QStringList lines{capitalised(to_qt(explanation.summary)) + '.'};
  for (const explain::Finding& finding : explanation.findings) {
    const bool names_task =
        finding.task.empty() || finding.text.starts_with(finding.task) || !explanation.task.empty();
    lines << "• " + to_qt(names_task ? finding.text : finding.task + ": " + finding.text);
    if (!finding.remedy.empty()) lines << "   What would help: " + to_qt(finding.remedy);
  }
  const std::string& state = explanation.state;
  return {lines.join('\n'), explanation.task.empty() && (state == "failed" || state == "cancelled")};
}

}  // namespace

void fetch_jobs(Session& session, const QString& user, JobCursor cursor, Callback<JobsPage> reply) {
  const Json params{{"user", user.toStdString()}, {"finished", cursor.ended_before ? finished_in_a_page : 0}};
  const Json page{{"limit", unfinished_in_a_page},
                  {"after", cursor.after.value_or(INT64_MAX)},
                  {"ended_before", cursor.ended_before.value_or(JobCursor::unbounded)},
                  {"below", cursor.below}};
  const auto read = [](const Json& result) {
    JobList list = read_queue(result);
    // A scheduler that does not count the unfinished jobs has no pages.
    const JobCursor next =
        result.contains("unfinished") ? cursor_after(list) : JobCursor{std::nullopt, std::nullopt};
    return JobsPage{std::move(list), next};
  };
  call_either_way(session, "jobs.list", params, page, read, std::move(reply));
}

void fetch_progress(Session& session, const QString& job, Callback<JobProgress> reply) {
  const auto read = [](const Json& result) {
    JobProgress progress{read_job(result)};
    if (const Json& promised = member(result, "promised"); !promised.is_null()) {
      const auto time = [&](const char* key) { return required_member<double>(promised, key); };
      progress.promise =
          Promise{time("time"), time("expected_end"), {time("optimistic_end"), time("cautious_end")}};
    }
    return progress;
  };
  const qint64 id = job.toLongLong();
  session.call({}, "jobs.get",
               {{"job", id > 0 ? Json(id) : Json(job.toStdString())}, {"only_attempts_after", INT64_MAX}},
               read, std::move(reply));
}

void fetch_definition(Session& session, qint64 job, Callback<SharedDefinition> reply) {
  const auto read = [](const Json& result) {
    return std::make_shared<const model::Job>(formats::job_from_json(member(result, "definition")));
  };
  call_either_way(session, "jobs.get", {{"job", job}},
                  {{"only_attempts_after", INT64_MAX}, {"definition", true}}, read, std::move(reply));
}

void fetch_tasks(Session& session, const QueuedJob& job, const QString& wanted, Callback<JobTasks> reply) {
  constexpr int small_job = 1000;
  if (job.tasks <= small_job)
    return session.call({}, "jobs.get", {{"job", job.id}}, read_tasks, std::move(reply));
  const auto page = [&job](Json params) {
    params.update(
        {{"job", job.id}, {"only_attempts_after", 0}, {"limit", attempts_in_a_page}, {"latest", true}});
    return params;
  };
  std::vector<Json> pages{page(Json::object())};
  if (!wanted.isEmpty()) pages.push_back(page({{"task", wanted.toStdString()}}));
  if (job.failed > 0) pages.push_back(page({{"failed", true}}));
  fetch_task_pages(session, std::move(pages), {.complete = false}, reply);
}

void fetch_explanation(Session& session, qint64 job, const QString& task, Callback<JobExplanation> reply) {
  Json params{{"job", job}};
  if (!task.isEmpty()) params["task"] = task.toStdString();
  session.call({}, "jobs.explain", std::move(params), read_explanation, std::move(reply));
}

JobTasks read_tasks(const Json& job) {
  JobTasks tasks{.complete = job.contains("runs")};
  QHash<QString, std::size_t> places;
  for (const Json& run : list_in(job, "runs")) {
    places.insert(text_in(run, "task"), tasks.runs.size());
    tasks.runs.push_back({text_in(run, "task"), text_in(run, "state"), texts_in(run, "nodes"),
                          number_in(run, "start"), number_in(run, "end")});
  }
  for (const Json& attempt : list_in(job, "attempts")) {
    const QString task = text_in(attempt, "task");
    // Its run was forgotten by a retry, or else the answer has no runs.
    if (!places.contains(task)) {
      places.insert(task, tasks.runs.size());
      tasks.runs.push_back({task, "waiting"});
    }
    TaskRun& run = tasks.runs[places.value(task)];
    if (!tasks.complete) {
      const int attempts = run.attempts;
      run = run_from_attempt(attempt, count_in(job, "failed") > 0);
      run.attempts = attempts;
    }
    add_attempt(run, attempt);
  }
  return tasks;
}

}  // namespace blomers::gui
