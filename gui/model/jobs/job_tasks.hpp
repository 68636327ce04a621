// What became of a job's tasks, and what they used of what they asked for.
#pragma once

#include <memory>

#include "gui/model/tables/schedule.hpp"
#include "planner/model/job.hpp"

namespace blomers::gui {

/// Others than its owner are not told a job's commands and sweeps.
using SharedDefinition = std::shared_ptr<const model::Job>;

/// The files that a task writes, on the machine of its dispatcher. Only its owner is told of them.
struct OutputFiles {
  QString host;
  QString output;
  QString errors;
  bool remote = false;  ///< they are still on the task's node

  friend bool operator==(const OutputFiles&, const OutputFiles&) = default;
};

/// A task with its latest attempt. Times are Unix seconds.
struct TaskRun {
  QString task;
  /// "running", "done", "failed", "skipped", "cancelled", "waiting" or "held"; or "all" for all the copies of
  /// a task together.
  QString state;
  QStringList nodes;
  std::optional<double> start;
  std::optional<double> end;       ///< expected, while it runs
  int attempts = 0;                ///< none if it has no command
  std::optional<double> expected;  ///< the run time that was planned for it
  std::optional<double> cpu_seconds;
  std::optional<double> memory;
  QString outcome;  ///< "exited with status 3"
  OutputFiles files;
};

struct JobTasks {
  std::vector<TaskRun> runs;
  bool complete = true;  ///< if not, they are only the latest of a large job's, and its latest failures
};

/// `tasks` with those that have not started: one by one if the job is small, and else a row for each task
/// with all its copies. `wanted` is a copy to list in any case. Failures come first, then what runs, then the
/// rest from the latest back. `definition` may be null.
std::vector<TaskRun> list_tasks(const QueuedJob& job, const model::Job* definition, JobTasks tasks,
                                const QString& wanted);

QStringList task_titles();
/// A row's key is its task's name.
Row task_row(const TaskRun& run, double now);

QStringList use_titles();
/// For each task with copies that have ended: what they used of the time, cores and memory that it asks for.
std::vector<Row> use_rows(const model::Job& definition, const std::vector<TaskRun>& runs);

/// Its tasks with their commands and requests, for people.
QString describe_definition(const model::Job& definition);

}  // namespace blomers::gui
