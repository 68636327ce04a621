#include "gui/model/tables/schedule.hpp"

#include <QSet>
#include <algorithm>

#include "planner/model/job.hpp"

namespace blomers::gui {
namespace {

Cell job_state_cell(const QueuedJob& job) {
  if (job.state == "failed" || job.state == "unreadable") return {"✕ " + job.state, Tone::bad};
  if (!job.active()) return {job.state, Tone::absent};
  if (job.state == "delegated") return {"delegated to " + job.site};
  if (job.state == "held") return {"▲ held", Tone::warning};
  if (!job.has_dispatcher)
    return {.text = "▲ no dispatcher",
            .tone = Tone::warning,
            .hint = "Its commands run once its owner starts \"blomers dispatch\"."};
  if (job.unplaced > 0) return {"✕ unplaced", Tone::bad};
  if (job.late) return {"▲ late", Tone::warning};
  return {job.state, job.state == "running" ? Tone::good : Tone::plain};
}

Cell end_cell(const QueuedJob& job, double now) {
  Cell cell = time_cell(job.end, now);
  if (!job.expected) return cell;
  cell.hint = "It rests on " + to_qt(explain::describe(job.expected->basis)) + ".";
  return job.expected->is_estimated() ? cell
                                      : Cell{"no estimate yet", Tone::absent, cell.order, {}, cell.hint};
}

Cell time_left_cell(const QueuedJob& job, double now) {
  if (!job.expected || !job.expected->is_estimated()) return time_cell(std::nullopt, now);
  const double cautious = unix_seconds(job.expected->cautious);
  return {.text = to_qt(explain::range_text(*job.expected, from_unix_seconds(now))),
          .order = cautious,
          .hint = "Nine times in ten, it ends by " + format_time(cautious, now) + "."};
}

Row job_row(const QueuedJob& job, double now) {
  const double share = job.tasks > 0 ? static_cast<double>(job.done) / job.tasks : 0;
  const QString detail = QString("%1 done, %2 running, %3 failed, %4 unplaced")
                             .arg(job.done)
                             .arg(job.running)
                             .arg(job.failed)
                             .arg(job.unplaced);
  const QString progress = QString("%1 of %2").arg(job.done).arg(job.tasks) +
                           (job.failed > 0 ? QString(", %1 failed").arg(job.failed) : "");
  return {QString::number(job.id),
          {{job.name},
           job_state_cell(job),
           {progress, job.failed > 0 ? Tone::bad : Tone::plain, share, share, detail},
           end_cell(job, now),
           time_left_cell(job, now),
           time_cell(job.deadline, now),
           {job.user},
           {QString::number(job.priority), Tone::plain, job.priority}}};
}

Cell reasons_cell(const model::UnplacedTask& task) {
  QStringList causes;
  QStringList advice;
  for (const model::Reason& reason : task.reasons) {
    causes << to_qt(model::describe(reason));
    advice << "• " + causes.back() + "\n   What would help: " + to_qt(model::remedy(reason));
  }
  return {.text = causes.join("; "), .hint = advice.join('\n')};
}

QString state_of(const GanttLayout::Bar& bar) {
  if (bar.ended != nullptr) return bar.ended->failed ? "failed" : "done";
  return bar.task->running ? "running" : "planned";
}

QString nodes_of(const model::PlacedTask& task) {
  return (QStringList{to_qt(task.node)} + to_qt_list(task.other_nodes)).join(", ");
}

}  // namespace

QStringList job_titles() {
  return {"Job", "State", "Tasks done", "Ends", "Time left", "Deadline", "User", "Priority"};
}

std::vector<Row> job_rows(const std::vector<QueuedJob>& jobs, double now) {
  std::vector<QueuedJob> ordered = jobs;
  std::ranges::sort(ordered, {}, [](const QueuedJob& job) {
    return std::pair(!job.active(), job.active() ? job.id : -job.id);
  });
  std::vector<Row> rows;
  rows.reserve(ordered.size());
  for (const QueuedJob& job : ordered) rows.push_back(job_row(job, now));
  return rows;
}

QStringList unplaced_titles() {
  return {"Job", "Task", "Copies", "Why"};
}

std::vector<Row> unplaced_rows(const model::PlanRecord& plan) {
  const model::JobLabels labels = model::labels_of(plan);
  std::map<std::pair<std::string, std::string_view>, std::pair<const model::UnplacedTask*, int>> stages;
  for (const model::UnplacedTask& task : plan.unplaced)
    ++stages.try_emplace({labels.of(task.job_key()), model::base_name(task.task)}, &task, 0)
          .first->second.second;
  std::vector<Row> rows;
  for (const auto& [names, stage] : stages) {
    const auto [task, copies] = stage;
    rows.push_back({to_qt(names.first) + '\n' + to_qt(names.second),
                    {{to_qt(names.first)},
                     {to_qt(names.second)},
                     {QString::number(copies), Tone::plain, copies},
                     reasons_cell(*task)}});
  }
  return rows;
}

Plot search_plot(const Search& search) {
  Plot plot{.title = search.searching ? "Length of the plan (searching)" : "Length of the plan",
            .unit = Unit::seconds,
            .notice = "The search starts when there is work to plan.",
            .steps = true};
  if (search.steps.empty()) return plot;
  Curve best{.label = "best found"};
  Curve bound{.label = "lower bound", .colour = 1, .dash = 1};
  for (const SearchStep& step : search.steps) {
    const auto point = [&](double end) {
      const double length = std::max(0.0, end - search.steps.front().time);
      return Point{step.time, length, length, length};
    };
    best.points.push_back(point(step.end));
    bound.points.push_back(point(step.bound));
  }
  plot.curves = {best, bound};
  plot.notice.clear();
  return plot;
}

QString summarise(const model::PlanRecord& plan, double now) {
  if (plan.jobs.empty()) return "No work is planned";
  QString text = counted(std::ssize(plan.jobs), "job") + ", " + counted(std::ssize(plan.placements), "task");
  if (!plan.unplaced.empty()) text += QString(", %1 unplaced").arg(plan.unplaced.size());
  if (const auto late = std::ranges::count_if(plan.jobs, [](const auto& job) { return job.lateness > 0; });
      late > 0)
    text += ", " + counted(late, "job") + " late";
  if (plan.placements.empty()) return text;
  text += "; ends " + format_time(unix_seconds(plan.origin) + plan.makespan, now);
  if (plan.lower_bound <= 0) return text;
  const double excess = plan.makespan / plan.lower_bound - 1;
  return text + (excess < 0.0005 ? ", and no plan ends sooner"
                                 : ", " + format_value(excess, Unit::share) + " above the lower bound");
}

QString describe(const GanttLayout& layout, const GanttLayout::Bar& bar, double now) {
  const model::PlacedTask& task = *bar.task;
  QString text = QString("%1 of %2\n%3 on %4 with %5, from %6 to %7 (%8).")
                     .arg(to_qt(task.task), layout.job_names()[bar.job], capitalised(state_of(bar)),
                          nodes_of(task), counted(task.cores, "core"), format_time(bar.time.from, now),
                          format_time(bar.time.to, now), format_value(task.end - task.start, Unit::seconds));
  const std::vector<const GanttLayout::Bar*> predecessors = layout.predecessors_of(bar);
  if (!predecessors.empty()) {
    const auto* const last =
        std::ranges::max(predecessors, {}, [](const auto* other) { return other->time.to; });
    text += QString("\nIt comes after %1, which ends at %2.")
                .arg(to_qt(last->task->task), format_time(last->time.to, now));
  }
  if (const double lateness = layout.lateness_of(bar); lateness > 0)
    text += "\nIt ends " + format_value(lateness, Unit::seconds) + " after the job's deadline.";
  return text;
}

QString plan_csv(const GanttLayout& layout) {
  QString text = csv_line({"job", "task", "state", "node", "cores", "start", "end"});
  QSet<const model::PlacedTask*> written;  // a task on several nodes has a bar on each
  for (const GanttLayout::Row& row : layout.rows()) {
    for (const GanttLayout::Bar& bar : layout.bars(row)) {
      const model::PlacedTask& task = *bar.task;
      if (written.contains(&task)) continue;
      written << &task;
      text += csv_line({csv_text(layout.job_names()[bar.job]), csv_text(to_qt(task.task)), state_of(bar),
                        csv_text(nodes_of(task)), QString::number(task.cores), csv_time(bar.time.from),
                        csv_time(bar.time.to)});
    }
  }
  for (const model::UnplacedTask& task : layout.plan().unplaced)
    text += csv_line(
        {csv_text(layout.label_of(task.job_key())), csv_text(to_qt(task.task)), "unplaced", "", "", "", ""});
  return text;
}

}  // namespace blomers::gui
