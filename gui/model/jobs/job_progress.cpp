#include "gui/model/jobs/job_progress.hpp"

#include <algorithm>
#include <cmath>

namespace blomers::gui {
namespace {

QString describe_job_end(const QueuedJob& job, double now) {
  if (!job.active() && job.end) {
    const QString verb = job.state == "done" ? "ended" : job.state == "failed" ? "failed" : "was cancelled";
    QString text = "It " + verb + " at " + format_time(*job.end, now);
    if (job.late && job.deadline)
      text += ", " + format_value(*job.end - *job.deadline, Unit::seconds) + " after its deadline";
    return text + '.';
  }
  if (!job.expected) return "Its end is not planned.";
  return "It " + describe_end(*job.expected, now) + (job.has_dispatcher ? "." : ", if it gets a dispatcher.");
}

}  // namespace

std::optional<Span> JobProgress::expected_range() const {
  if (!job.active() || !job.expected || !job.expected->is_estimated()) return std::nullopt;
  return Span{unix_seconds(job.expected->optimistic), unix_seconds(job.expected->cautious)};
}

Span JobProgress::time(double now) const {
  const double from = job.submitted.value_or(now);
  double to = job.active() ? now : job.end.value_or(now);
  if (const auto range = expected_range()) to = std::max(to, range->to);
  if (promise) to = std::max(to, promise->range.to);
  // A deadline that is far off would squeeze the rest.
  if (job.deadline && *job.deadline - from < 3 * (to - from)) to = std::max(to, *job.deadline);
  return {from, from + std::max(to - from, 2.0) * 1.04};
}

QString describe_progress(const JobProgress& progress, double now) {
  const QueuedJob& job = progress.job;
  QString text = QString("%1 of %2 done").arg(QString::number(job.done), counted(job.tasks, "task"));
  for (const auto& [count, state] : {std::pair{job.running, "running"},
                                     {job.failed, "failed"},
                                     {job.skipped, "skipped or cancelled"},
                                     {job.unplaced, "unable to start"}}) {
    if (count > 0) text += QString(", %1 %2").arg(count).arg(state);
  }
  return text + ". " + describe_job_end(job, now);
}

QString describe_promise(const JobProgress& progress, double now) {
  if (!progress.promise) return {};
  const QueuedJob& job = progress.job;
  const Span range = progress.promise->range;
  const QString from = format_time(range.from, now);
  const QString to = format_time(range.to, now);
  QString promised = QString("At %1 it was promised for %2.")
                         .arg(format_time(progress.promise->made, now), from == to ? to : from + " to " + to);
  if (!job.end || (job.active() ? !progress.expected_range() : job.state != "done")) return promised;
  const double miss = *job.end - std::clamp(*job.end, range.from, std::max(range.from, range.to));
  if (std::abs(miss) < 1) return promised + (job.active() ? " That still holds." : " That promise was kept.");
  return promised + (job.active() ? " It is now expected " : " It ended ") +
         format_value(std::round(std::abs(miss)), Unit::seconds) + (miss > 0 ? " later." : " sooner.");
}

}  // namespace blomers::gui
