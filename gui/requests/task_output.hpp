// Reads the end of what a task has written, from its dispatcher's files or from its node.
#pragma once

#include "gui/model/jobs/job_tasks.hpp"
#include "gui/remote/session.hpp"

namespace blomers::gui {

enum class Stream { output, errors };

struct TaskOutput {
  QString text;    ///< as a terminal would show it, without its colours
  QString notice;  ///< why there is no text, or what is missing from it
  /// Where the text begins in the file. It stays until that is 2 MiB back, so that the text mostly just
  /// grows.
  qint64 from = 0;
  qint64 size = -1;  ///< of the file, when it was read
};

/// `before` is the last reading of the same stream. It reads files or runs ssh, and so may block.
TaskOutput read_output(const TaskRun& run, Stream stream, const TaskOutput& before);
void fetch_output(Session& session, const TaskRun& run, Stream stream, const TaskOutput& before,
                  Callback<TaskOutput> reply);

}  // namespace blomers::gui
