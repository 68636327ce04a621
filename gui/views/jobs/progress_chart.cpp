#include "gui/views/jobs/progress_chart.hpp"

#include <QPainter>
#include <algorithm>

#include "gui/charts/colours.hpp"
#include "gui/model/ticks.hpp"

namespace blomers::gui {

ProgressChart::ProgressChart() : Chart("job progress") {
  setFixedHeight(line() * 4 + 16);
  setFocusPolicy(Qt::NoFocus);
}

void ProgressChart::set_progress(std::optional<JobProgress> progress, double now) {
  progress_ = std::move(progress);
  now_ = now;
  update();
}

QRectF ProgressChart::strip(int row) const {
  const double left = fontMetrics().horizontalAdvance("Promised") + 20;
  return {left, (row == 0 ? 4.0 : 8.0) + row * (line() + 2), width() - left - 12, line() - 1.0};
}

double ProgressChart::x_of(double time) const {
  const Span span = progress_->time(now_);
  return strip(0).left() + std::clamp((time - span.from) / span.length(), 0.0, 1.0) * strip(0).width();
}

void ProgressChart::draw(QPainter& painter) {
  if (!progress_) return;
  for (int row = 0; const char* title : {"Tasks", "Promised", "Actual"})
    write(painter, {8, strip(row++).top(), strip(0).left(), line() - 1.0}, title, shade(palette(), 0.7));
  draw_tasks(painter);
  draw_times(painter);
}

void ProgressChart::draw_tasks(QPainter& painter) const {
  struct Part {
    int count;
    const char* state;
    QColor colour;
  };
  const QueuedJob& job = progress_->job;
  QRectF area = strip(0);
  for (const auto& [count, state, colour] :
       {Part{job.done, "done", job_colour(2)}, Part{job.failed, "failed", tone_colour(Tone::bad, palette())},
        Part{job.running, "running", job_colour(0)}, Part{job.skipped, "skipped", shade(palette(), 0.3)},
        Part{progress_->waiting(), job.active() ? "waiting" : "not run", shade(palette(), 0.12)}}) {
    if (count == 0) continue;
    area.setWidth(std::max(3.0, strip(0).width() * count / std::max(job.tasks, 1)));
    painter.fillRect(area, colour);
    const QString label = QString("%1 %2").arg(count).arg(state);
    if (fontMetrics().horizontalAdvance(label) + 4 < area.width())
      write(painter, area, label, text_colour_on(colour), Qt::AlignHCenter);
    area.moveLeft(area.right());
  }
}

void ProgressChart::draw_range(QPainter& painter, int row, Span range, double expected) const {
  QRectF area = strip(row).adjusted(0, 2, 0, -2);
  area.setLeft(x_of(range.from));
  area.setRight(std::max(x_of(range.to), area.left() + 2));
  painter.fillRect(area, translucent(row == 1 ? job_colour(5) : job_colour(0), 130));
  painter.fillRect(QRectF(x_of(expected) - 1, strip(row).top(), 2, strip(row).height()),
                   shade(palette(), 0.9));
}

void ProgressChart::draw_times(QPainter& painter) const {
  const QueuedJob& job = progress_->job;
  const Span span = progress_->time(now_);
  const auto mark = [&](double time, const QPen& pen) {
    painter.setPen(pen);
    painter.drawLine(QLineF(x_of(time), strip(1).top(), x_of(time), strip(3).top()));
  };
  const auto label_at = [&](double time) {
    return QRectF(std::min(x_of(time) - line() * 2.5, width() - line() * 5.0), strip(3).top(), line() * 5,
                  line());
  };
  const bool shows_deadline = job.deadline && span.contains(*job.deadline);
  for (const Tick& tick : time_ticks(span, std::max(2, width() / (line() * 7)))) {
    mark(tick.value, shade(palette(), 0.12));
    if (!shows_deadline || !label_at(tick.value).intersects(label_at(*job.deadline)))
      write(painter, label_at(tick.value), tick.label, shade(palette(), 0.7), Qt::AlignHCenter);
  }
  if (progress_->promise) {
    draw_range(painter, 1, progress_->promise->range, progress_->promise->expected);
  } else {
    write(painter, strip(1), "An end is promised once a job has an estimate and is free to run",
          shade(palette(), 0.6));
  }
  QRectF taken = strip(2).adjusted(0, 3, 0, -3);
  taken.setRight(std::max(x_of(job.active() ? now_ : job.end.value_or(now_)), taken.left() + 2));
  painter.fillRect(taken, job.active()            ? job_colour(0)
                          : job.state == "done"   ? job_colour(2)
                          : job.state == "failed" ? tone_colour(Tone::bad, palette())
                                                  : shade(palette(), 0.3));
  if (const auto range = progress_->expected_range())
    draw_range(painter, 2, *range, job.end.value_or(range->to));
  if (!shows_deadline) return;
  const QColor colour = tone_colour(job.late ? Tone::bad : Tone::warning, palette());
  mark(*job.deadline, QPen(colour, 1.5, Qt::DashLine));
  write(painter, label_at(*job.deadline), "deadline", colour, Qt::AlignHCenter);
}

QString ProgressChart::tooltip_at(QPoint point) const {
  if (!progress_) return {};
  if (point.y() < strip(1).top()) return describe_progress(*progress_, now_);
  return describe_promise(*progress_, now_) + "\nEight jobs in ten end within their range.";
}

QString ProgressChart::csv() const {
  QString text = csv_line({"event", "time"});
  const auto add = [&text](const char* event, std::optional<double> time) {
    if (time) text += csv_line({event, csv_time(*time)});
  };
  if (!progress_) return text;
  add("submitted", progress_->job.submitted);
  if (const auto& promise = progress_->promise) {
    add("promised, earliest", promise->range.from);
    add("promised", promise->expected);
    add("promised, latest", promise->range.to);
  }
  add(progress_->job.active() ? "expected end" : "end", progress_->job.end);
  add("deadline", progress_->job.deadline);
  return text;
}

}  // namespace blomers::gui
