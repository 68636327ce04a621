// Previews, submits and changes jobs. Whatever makes the user's own job able to run also gets it a
// dispatcher.
#pragma once

#include "gui/model/jobs/job_tasks.hpp"
#include "gui/remote/session.hpp"
#include "gui/requests/job_file.hpp"

namespace blomers::gui {

struct Preview {
  SharedPlan plan;
  std::vector<QueuedJob> jobs;  ///< those that would be added
};

struct Submission {
  qint64 first_job = 0;
  QString message;
};

/// What was changed in a form, of a job and of one of its tasks, or of all if `task` is empty.
struct JobEdit {
  QString task;
  FormFields job_before;
  FormFields job_after;
  FormFields task_before;
  FormFields task_after;
};

void load_job_file(Session& session, const QString& path, Callback<JobFile> reply);
void load_job_form(Session& session, const FormFields& fields, Callback<JobFile> reply);
/// The planner gets `time_limit` to improve the plan.
void preview_jobs(Session& session, const JobFile& file, Seconds time_limit, Callback<Preview> reply);
void submit_jobs(Session& session, const JobFile& file, const Callback<Submission>& reply);

// Each of these gives a sentence that says what was done.

/// `verb` is "hold", "release", "retry", "requeue" or "cancel". With no `tasks` it is for the whole job.
void change_job(Session& session, const QString& verb, const QueuedJob& job, const QStringList& tasks,
                const Callback<QString>& reply);
/// Of an unfinished job. Throws an InputError.
void modify_job(Session& session, const QueuedJob& job, const JobEdit& edit, Callback<QString> reply);
/// Retries an ended job with other requests. Throws an InputError.
void correct_job(Session& session, const QueuedJob& job, const model::Job& definition, const JobEdit& edit,
                 const Callback<QString>& reply);
/// As "blomers dispatch --background": it outlives the window, and ends once the user has no jobs.
void start_dispatcher(Session& session, Callback<QString> reply);

}  // namespace blomers::gui
