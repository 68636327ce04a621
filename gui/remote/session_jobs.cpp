// How a session polls the queue and the plan, and its calls about jobs.
#include "gui/remote/parse.hpp"
#include "gui/remote/session_call.hpp"
#include "planner/formats/plans/plan_json.hpp"

namespace blomers::gui {

void Session::poll_queue() {
  if (pending_polls_.contains("queue")) return;
  pending_polls_.insert("queue");
  call<std::vector<QueuedJob>>({}, "jobs.list", {}, read_queue,
                               [this](Result<std::vector<QueuedJob>> result) {
                                 pending_polls_.remove("queue");
                                 if (!result.value) return set_fault(result.error);
                                 jobs_ = std::move(result.value);
                                 Q_EMIT jobs_changed();
                               });
}

void Session::poll_search() {
  if (pending_polls_.contains("plan")) return;
  pending_polls_.insert("plan");
  call<Search>({}, "schedule.status", {}, read_search, [this](Result<Search> status) {
    pending_polls_.remove("plan");
    if (!status.value) return set_fault(status.error);
    search_ = std::move(*status.value);
    Q_EMIT search_changed();
    if (search_.revision != plan_revision_) poll_plan(search_.revision);
  });
}

// Ended tasks are fetched first, so that one which ends in between is briefly missing, never shown twice.
void Session::poll_plan(qint64 revision) {
  constexpr double day = 86400;
  constexpr int most_ended_tasks = 5000;
  pending_polls_.insert("plan");
  const Json recent{{"since", now() - day}, {"limit", most_ended_tasks}};
  call<SharedPast>({}, "schedule.past", recent, read_past, [this, revision](const Result<SharedPast>& past) {
    const auto read = [](const Json& result) {
      return std::make_shared<const model::PlanRecord>(formats::plan_from_json(result));
    };
    call<SharedPlan>({}, "schedule.get", {}, read, [this, revision, past](Result<SharedPlan> plan) {
      pending_polls_.remove("plan");
      if (!plan.value) return set_fault(plan.error);
      plan_ = std::move(*plan.value);
      past_ = past.value.value_or(nullptr);
      plan_revision_ = revision;
      Q_EMIT plan_changed();
    });
  });
}

void Session::open_job_file(const QString& path, Callback<JobFile> reply) {
  run_in_background<JobFile>([path, now = clock_.utc()] { return read_job_file(path, now); },
                             std::move(reply));
}

void Session::preview(const JobFile& file, Callback<Preview> reply) {
  call({}, "plan.preview", *file.params, read_preview, std::move(reply));
}

void Session::submit(const JobFile& file, Callback<QStringList> reply) {
  Json params = *file.params;
  params["directory"] = file.folder;
  params["key"] = file.key;
  const auto read_names = [](const Json& result) { return names_in(result, "jobs"); };
  call({}, "jobs.submit", std::move(params), read_names, std::move(reply));
}

void Session::change_job(const QString& verb, qint64 job, Callback<QString> reply) {
  const auto read_name = [](const Json& result) { return text_in(result, "name"); };
  call({}, "jobs." + verb.toStdString(), {{"job", job}}, read_name, std::move(reply));
}

void Session::fetch_runs(qint64 job, Callback<std::vector<TaskRun>> reply) {
  call({}, "jobs.get", {{"job", job}}, read_runs, std::move(reply));
}

void Session::read_output(const QString& job, const TaskRun& run, Callback<QString> reply) {
  run_in_background<QString>([job, run] { return output_of(job, run); }, std::move(reply));
}

void Session::explain(qint64 job, const QString& task, Callback<QString> reply) {
  Json params{{"job", job}};
  if (!task.isEmpty()) params["task"] = task.toStdString();
  call({}, "jobs.explain", std::move(params), read_explanation, std::move(reply));
}

}  // namespace blomers::gui
