// How far a job has come, and how its end compares with the one that was promised.
#pragma once

#include "gui/model/tables/schedule.hpp"

namespace blomers::gui {

/// The first expected end that a job was given. Times are Unix seconds.
struct Promise {
  double made = 0;
  double expected = 0;
  Span range;
};

struct JobProgress {
  QueuedJob job;
  std::optional<Promise> promise;

  int waiting() const { return std::max(0, job.tasks - job.done - job.failed - job.skipped - job.running); }
  /// In which it is now expected to end, if it is unfinished and has an estimate.
  std::optional<Span> expected_range() const;
  /// From its submission to the latest of the times that it has.
  Span time(double now) const;
};

/// "120 of 200 tasks done, 8 running, 1 failed. It should end in 5m to 8m, at about 14:02."
QString describe_progress(const JobProgress& progress, double now);
/// "At 13:10 it was promised for 13:55 to 14:10. It ended 10m after that range."
QString describe_promise(const JobProgress& progress, double now);

}  // namespace blomers::gui
