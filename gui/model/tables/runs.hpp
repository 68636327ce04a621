// The outcomes of a job's tasks, compared with the plan.
#pragma once

#include "gui/model/tables/table_model.hpp"

namespace blomers::gui {

/// The files that a task writes, on the machine of its dispatcher. Only its owner is told of them.
struct OutputFiles {
  QString host;
  QString output;
  QString errors;
  bool remote = false;  ///< they are still on the task's node
};

/// A task that has started or was skipped, with its latest attempt. Times are Unix seconds.
struct TaskRun {
  QString task;
  QString state;  ///< "running", "done", "failed", "skipped", "cancelled", or "waiting" for a retry
  QStringList nodes;
  std::optional<double> start;
  std::optional<double> end;  ///< expected, while it runs
  int attempts = 0;           ///< none if it has no command
  std::optional<double> promised_end;
  std::optional<double> cpu_seconds;
  std::optional<double> memory;
  QString outcome;
  OutputFiles files;
};

QStringList run_titles();
/// Failures first, then what runs, then the rest from the latest back. A row's key is its task's name.
std::vector<Row> run_rows(const std::vector<TaskRun>& runs, double now);

/// The end of a task's output and errors, or why they cannot be shown. It reads files, and so may block.
QString output_of(const QString& job, const TaskRun& run);

}  // namespace blomers::gui
