#include "gui/requests/job_changes.hpp"

#include <QCoreApplication>
#include <QProcess>
#include <QStandardPaths>
#include <algorithm>

#include "core/error.hpp"
#include "gui/remote/older_scheduler.hpp"
#include "gui/remote/parse.hpp"
#include "planner/formats/jobs.hpp"
#include "planner/formats/plans/plan_json.hpp"
#include "planner/model/gpus.hpp"

namespace blomers::gui {
namespace {

QString run_dispatch_command(const Address& address, const QString& own_folder) {
  QString program = QStandardPaths::findExecutable("blomers", {own_folder});
  if (program.isEmpty()) program = QStandardPaths::findExecutable("blomers");
  if (program.isEmpty()) throw Error("the program blomers is not installed on this machine");
  QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
  if (!address.token.isEmpty()) environment.insert("BLOMERS_TOKEN", address.token);
  QProcess process;
  process.setProcessEnvironment(environment);
  process.start(program, {"--server", address.server, "dispatch", "--background"});
  if (process.waitForFinished() && process.exitStatus() == QProcess::NormalExit && process.exitCode() == 0)
    return "A dispatcher on this machine now runs your jobs, also after the window is closed.";
  const QString errors = QString::fromUtf8(process.readAllStandardError()).trimmed();
  throw Error((errors.isEmpty() ? process.errorString() : errors).toStdString());
}

/// Gives `message`, with a word on the dispatcher if one of the user's own `jobs` lacked one.
void see_to_dispatcher(Session& session, const std::vector<QueuedJob>& jobs, const QString& message,
                       const Callback<QString>& reply) {
  const auto needs_one = [&](const QueuedJob& job) {
    return job.active() && !job.has_dispatcher && job.user == session.access().user();
  };
  if (std::ranges::none_of(jobs, needs_one)) return reply({message});
  start_dispatcher(session, [message, reply](const Result<QString>& started) {
    reply({message + ' ' + started.value.value_or("But nothing runs it: " + started.error + '.')});
  });
}

void send_and_run(Session& session, const std::string& method, Json params, const QString& message,
                  const Callback<QString>& reply) {
  session.call<QueuedJob>(
      {}, method, std::move(params), read_job, [&session, message, reply](const Result<QueuedJob>& job) {
        job.value ? see_to_dispatcher(session, {*job.value}, message, reply) : reply({.error = job.error});
      });
}

void report_submission(Session& session, const std::vector<QueuedJob>& jobs,
                       const Callback<Submission>& reply) {
  constexpr std::size_t most_named = 5;
  QStringList names;
  Json ids = Json::array();
  for (const QueuedJob& job : jobs) {
    names << job.name;
    ids.push_back(job.id);
  }
  const QString message =
      "Submitted " + (jobs.size() > most_named ? counted(names.size(), "job") : names.join(", ")) + '.';
  const auto finish = [reply, first = jobs.front().id](const Result<QString>& said) {
    reply({Submission{first, said.value.value_or(said.error)}});
  };
  // Only a job's summary says whether it has a dispatcher.
  session.call<JobList>({}, "jobs.wait", {{"jobs", ids}, {"timeout", 0}}, read_queue,
                        [&session, message, finish](const Result<JobList>& queued) {
                          see_to_dispatcher(session, queued.value.value_or(JobList()).jobs, message, finish);
                        });
}

/// A stored task has its GPUs among its needs, so a change of the one must keep the other.
void patch_stored_task(Json& stored, Json patch) {
  if (patch.contains("gpus") || patch.contains("needs")) {
    const auto is_gpu = [](const Json& need) { return member(need, "resource") == model::gpu_resource; };
    Json needs = patch.value("needs", Json::array());
    for (const Json& need : member(stored, "needs")) {
      if (!patch.contains(is_gpu(need) ? "gpus" : "needs")) needs.push_back(need);
    }
    patch["needs"] = std::move(needs);
  }
  stored.merge_patch(patch);
}

}  // namespace

void load_job_file(Session& session, const QString& path, Callback<JobFile> reply) {
  session.run_in_background<JobFile>(
      [path, now = from_unix_seconds(session.now())] { return read_job_file(path, now); }, std::move(reply));
}

void load_job_form(Session& session, const FormFields& fields, Callback<JobFile> reply) {
  session.run_in_background<JobFile>(
      [fields, now = from_unix_seconds(session.now())] { return read_job_form(fields, now); },
      std::move(reply));
}

void preview_jobs(Session& session, const JobFile& file, Seconds time_limit, Callback<Preview> reply) {
  Json params = *file.params;
  params["time_limit"] = time_limit.count();
  // A previewed job takes the place of its namesake, but this one is to be queued beside it.
  if (params.erase("allow_namesakes") > 0) params["jobs"][0]["name"] = file.key;
  const auto read = [](const Json& result) {
    const auto plan = std::make_shared<const model::PlanRecord>(formats::plan_from_json(result));
    return Preview{plan, previewed_jobs(*plan, texts_in(result, "previewed"))};
  };
  call_either_way(session, "plan.preview", std::move(params), {{"coarse", true}}, read, std::move(reply));
}

void submit_jobs(Session& session, const JobFile& file, const Callback<Submission>& reply) {
  Json params = *file.params;
  params.update({{"directory", file.folder}, {"key", file.key}});
  session.call<JobList>({}, "jobs.submit", std::move(params), read_queue,
                        [&session, reply](const Result<JobList>& accepted) {
                          if (!accepted.value || accepted.value->jobs.empty())
                            return reply({.error = accepted.error});
                          report_submission(session, accepted.value->jobs, reply);
                        });
}

void change_job(Session& session, const QString& verb, const QueuedJob& job, const QStringList& tasks,
                const Callback<QString>& reply) {
  static const QMap<QString, QString> done{{"hold", "Holding"},
                                           {"release", "Released"},
                                           {"retry", "Retrying"},
                                           {"requeue", "Restarting"},
                                           {"cancel", "Cancelled"}};
  Json params{{"job", job.id}};
  for (const QString& task : tasks) params["tasks"].push_back(task.toStdString());
  const QString message = done.value(verb) + ' ' + subject_of(job, tasks) + '.';
  const std::string method = "jobs." + verb.toStdString();
  if (verb == "release" || verb == "retry")
    return send_and_run(session, method, std::move(params), message, reply);
  session.call(
      {}, method, std::move(params), [message](const Json&) { return QString(message); }, reply);
}

void modify_job(Session& session, const QueuedJob& job, const JobEdit& edit, Callback<QString> reply) {
  const Timestamp now = from_unix_seconds(session.now());
  Json params{{"job", job.id},
              {"set", changes_between(edit.job_before, edit.job_after, now)},
              {"set_tasks", changes_between(edit.task_before, edit.task_after, now)}};
  if (!edit.task.isEmpty()) params["task"] = edit.task.toStdString();
  const auto read = [of_tasks = !params["set_tasks"].empty()](const Json& result) {
    const QueuedJob changed = read_job(result);
    return QString(
        "Modified " + changed.name + '.' +
        (of_tasks && changed.running > 0 ? " The tasks that are running keep their old requests." : ""));
  };
  session.call({}, "jobs.modify", std::move(params), read, std::move(reply));
}

void correct_job(Session& session, const QueuedJob& job, const model::Job& definition, const JobEdit& edit,
                 const Callback<QString>& reply) {
  const Timestamp now = from_unix_seconds(session.now());
  Json corrected = formats::job_to_json(definition);
  corrected.merge_patch(changes_between(edit.job_before, edit.job_after, now));
  const Json patch = changes_between(edit.task_before, edit.task_after, now);
  for (Json& task : corrected["tasks"]) {
    if (edit.task.isEmpty() || text_in(task, "name") == edit.task) patch_stored_task(task, patch);
  }
  send_and_run(session, "jobs.retry", {{"job", job.id}, {"jobs", Json::array({corrected})}},
               "Retrying " + job.name + " with the changes.", reply);
}

void start_dispatcher(Session& session, Callback<QString> reply) {
  session.run_in_background<QString>(
      [address = session.access().address, folder = QCoreApplication::applicationDirPath()] {
        return run_dispatch_command(address, folder);
      },
      std::move(reply));
}

}  // namespace blomers::gui
