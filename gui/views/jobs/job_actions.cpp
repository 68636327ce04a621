#include "gui/views/jobs/job_actions.hpp"

#include "gui/requests/job_changes.hpp"
#include "gui/views/jobs/job_forms.hpp"

namespace blomers::gui {
namespace {

/// An administrator may manage any job, but nobody may run commands as another user.
QString refusal_for(const Access& access, const QueuedJob& job, bool runs_as_user) {
  if (access.user() == job.user || (!runs_as_user && access.has_role(wire::Role::admin))) return {};
  return QString("%1 belongs to %2, and only %2%3 may do that.")
      .arg(job.name, job.user, runs_as_user ? "" : " or an administrator");
}

QString cancel_question(const QueuedJob& job, const QStringList& tasks) {
  if (!tasks.isEmpty())
    return "Cancel " + subject_of(job, tasks) + "? What runs is stopped, and what waits for it is skipped.";
  const int unfinished = job.tasks - job.done - job.failed - job.skipped;
  return QString("Cancel %1? Its %2 will leave the plan%3.")
      .arg(job.name, unfinished > 0 ? counted(unfinished, "unfinished task") : "tasks",
           job.running > 0 ? ", and the work of those that are running is lost" : "");
}

}  // namespace

Action job_action(ViewContext& context, JobChange change, const QueuedJob& job, const QStringList& tasks) {
  Session& session = context.session();
  const QString subject = subject_of(job, tasks);
  const QString object = tasks.isEmpty()     ? "the job"
                         : tasks.size() == 1 ? "the task"
                                             : "these " + counted(tasks.size(), "task");
  const bool runs_as_user = change == JobChange::dispatch || (change == JobChange::modify && !job.active());
  Action action{.role = wire::Role::submitter, .refusal = refusal_for(session.access(), job, runs_as_user)};
  const auto request = [&](const QString& title, const QString& verb, const QString& method) {
    action.title = title;
    action.description = verb + ' ' + subject;
    action.send = [&session, method, job, tasks](const Callback<QString>& reply) {
      change_job(session, method, job, tasks, reply);
    };
  };
  switch (change) {
    case JobChange::hold:
      request("&Hold " + object, "hold", "hold");
      break;
    case JobChange::release:
      request("Re&lease " + (tasks.isEmpty() && job.state != "held" ? "its held tasks" : object), "release",
              "release");
      break;
    case JobChange::retry:
      request("&Retry " + (tasks.isEmpty() && job.active() ? "its failed tasks" : object), "retry", "retry");
      break;
    case JobChange::restart:
      request("Re&start " + object + "…", "restart", "requeue");
      action.question = "Restart " + subject + "? The work done so far is lost.";
      break;
    case JobChange::cancel:
      request("&Cancel " + object + "…", "cancel", "cancel");
      action.question = cancel_question(job, tasks);
      break;
    case JobChange::modify:
      action.title = !job.active()     ? "&Modify and retry…"
                     : tasks.isEmpty() ? "&Modify the job…"
                                       : "&Modify the task…";
      action.description = "modify " + job.name;
      action.open = [&context, job, task = tasks.value(0)] { open_modify_form(context, job, task); };
      break;
    case JobChange::dispatch:
      action.title = "R&un it from this machine";
      action.description = "start a dispatcher";
      action.send = [&session](Callback<QString> reply) { start_dispatcher(session, std::move(reply)); };
      break;
  }
  return action;
}

std::vector<JobChange> changes_for(const QueuedJob& job) {
  using enum JobChange;
  if (job.state == "done") return {};
  if (!job.active()) return {retry, modify};
  if (job.state == "delegated" || job.state == "unreadable") return {cancel};
  std::vector<JobChange> changes;
  if (!job.has_dispatcher) changes.push_back(dispatch);
  if (job.state != "held") changes.push_back(hold);
  if (job.state == "held" || !job.held_tasks.isEmpty()) changes.push_back(release);
  if (job.failed > 0) changes.push_back(retry);
  changes.insert(changes.end(), {modify, cancel});
  return changes;
}

Action new_job_action(ViewContext& context) {
  return {
      .title = "&New job…", .description = "submit jobs", .role = wire::Role::submitter, .open = [&context] {
        open_new_job_form(context);
      }};
}

void add_job_actions(ViewContext& context, QMenu& menu, const QueuedJob& job) {
  for (const JobChange change : changes_for(job)) context.add_to(menu, job_action(context, change, job));
}

void add_task_actions(ViewContext& context, QMenu& menu, const QueuedJob& job, const QStringList& tasks,
                      const QString& state) {
  using enum JobChange;
  const auto add = [&](JobChange change) { context.add_to(menu, job_action(context, change, job, tasks)); };
  if (state == "failed" || state == "cancelled") add(retry);
  if (!job.active()) return;
  const bool waits = state == "waiting" || state == "all";
  if (waits) add(hold);
  if (state == "held") add(release);
  if (state == "running") add(restart);
  if (state != "done") add(modify);
  if (waits || state == "held" || state == "running") add(cancel);
}

}  // namespace blomers::gui
