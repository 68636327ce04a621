// What the window asks about jobs. No answer grows with the queue, or with the copies of a task.
#pragma once

#include "gui/model/jobs/job_progress.hpp"
#include "gui/model/jobs/job_tasks.hpp"
#include "gui/remote/session.hpp"

namespace blomers::gui {

/// Where a page of jobs begins.
struct JobCursor {
  std::optional<qint64> after = 0;                 ///< an ID; none once all unfinished jobs have been listed
  std::optional<double> ended_before = unbounded;  ///< none once all finished jobs have been
  qint64 below = 0;                                ///< an ID, for jobs that ended at that very time

  static constexpr double unbounded = 1e10;
  bool at_end() const { return !after && !ended_before; }
};

struct JobsPage {
  JobList list;
  JobCursor next;
};

struct JobExplanation {
  QString text;
  bool is_final = false;  ///< the job has failed or was cancelled, which may be slow to explain
};

/// Of one user, or of all if that is empty.
void fetch_jobs(Session& session, const QString& user, JobCursor cursor, Callback<JobsPage> reply);

/// `job` is an ID or a name.
void fetch_progress(Session& session, const QString& job, Callback<JobProgress> reply);
void fetch_definition(Session& session, qint64 job, Callback<SharedDefinition> reply);
/// All of a small job's. Of a large one's, the latest, its latest failures, and the latest of `wanted`.
void fetch_tasks(Session& session, const QueuedJob& job, const QString& wanted, Callback<JobTasks> reply);
/// `task` may be empty.
void fetch_explanation(Session& session, qint64 job, const QString& task, Callback<JobExplanation> reply);

/// From the result of jobs.get, with or without its runs.
JobTasks read_tasks(const Json& job);

}  // namespace blomers::gui
