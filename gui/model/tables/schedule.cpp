#include "gui/model/tables/schedule.hpp"

#include <QSet>
#include <algorithm>
#include <array>
#include <set>

#include "planner/model/job.hpp"

namespace blomers::gui {
namespace {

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
  const QString detail = QString("%1 done, %2 running, %3 failed, %4 cannot start")
                             .arg(job.done)
                             .arg(job.running)
                             .arg(job.failed)
                             .arg(job.unplaced);
  const QString progress = QString("%1 of %2").arg(job.done).arg(job.tasks) +
                           (job.failed > 0 ? QString(", %1 failed").arg(job.failed) : "");
  return {job.id != 0 ? QString::number(job.id) : job.name,
          {{job.name},
           job_state_cell(job),
           {progress, job.failed > 0 ? Tone::bad : Tone::plain, share, share, detail},
           end_cell(job, now),
           time_left_cell(job, now),
           time_cell(job.deadline, now),
           {job.user},
           {QString::number(job.priority), Tone::plain, job.priority},
           {job.id != 0 ? QString::number(job.id) : "—", Tone::plain, static_cast<double>(job.id)}}};
}

/// Only the decisive reason, since a plan does not say which of the others are worth acting on.
Cell reasons_cell(const model::UnplacedTask& task) {
  if (task.reasons.empty()) return {};
  const QString cause = to_qt(model::describe(task.reasons.front()));
  return {.text = cause,
          .hint = "• " + cause + "\n   What would help: " + to_qt(model::remedy(task.reasons.front()))};
}

/// "render[3]", "render ×12" or "12 tasks".
QString name_of_tasks(const GanttLayout::Block& block) {
  const std::string_view name = block.first().name;
  if (!block.one_task || name.empty()) return counted(block.tasks, "task");
  return block.tasks == 1 ? to_qt(name) : to_qt(model::base_name(name)) + " ×" + QString::number(block.tasks);
}

QString task_key(model::JobId job, std::string_view task) {
  return QString::number(job) + '\n' + to_qt(task);
}

QString nodes_of(const model::PlacedTask& task) {
  return (QStringList{to_qt(task.node)} + to_qt_list(task.other_nodes)).join(", ");
}

}  // namespace

QString subject_of(const QueuedJob& job, const QStringList& tasks) {
  if (tasks.isEmpty()) return job.name;
  return (tasks.size() == 1 ? tasks.front() : counted(tasks.size(), "task")) + " of " + job.name;
}

Cell job_state_cell(const QueuedJob& job) {
  if (job.state == "failed" || job.state == "unreadable") return {"✕ " + job.state, Tone::bad};
  if (job.state == "done" && job.late && job.end && job.deadline)
    return {"▲ done, " + format_value(*job.end - *job.deadline, Unit::seconds) + " late", Tone::warning};
  if (!job.active()) return {job.state, Tone::absent};
  if (job.state == "delegated") return {"delegated to " + job.site};
  if (job.state == "held") return {"▲ held", Tone::warning};
  if (job.unplaced > 0) return {job.running > 0 ? "✕ some cannot start" : "✕ cannot start", Tone::bad};
  if (!job.has_dispatcher)
    return {.text = "▲ no dispatcher",
            .tone = Tone::warning,
            .hint =
                "Its commands run once its owner chooses \"Run it from this machine\", or starts "
                "\"blomers dispatch\"."};
  if (!job.held_tasks.isEmpty()) return {"▲ tasks on hold", Tone::warning};
  if (job.late) return {"▲ will be late", Tone::warning};
  if (job.awaits_jobs) return {"waits for a job"};
  return {job.state, job.state == "running" ? Tone::good : Tone::plain};
}

QStringList job_titles() {
  return {"Job", "State", "Tasks done", "Ends", "Time left", "Deadline", "User", "Priority", "ID"};
}

std::vector<Row> job_rows(const std::vector<QueuedJob>& jobs, double now) {
  std::vector<QueuedJob> ordered = jobs;
  std::ranges::sort(ordered, {}, [](const QueuedJob& job) {
    return std::tuple(!job.active(), job.active() ? 0 : -job.end.value_or(0), job.id);
  });
  std::vector<Row> rows;
  rows.reserve(ordered.size());
  for (const QueuedJob& job : ordered) rows.push_back(job_row(job, now));
  return rows;
}

QString describe_end(const explain::ExpectedEnd& end, double now) {
  if (!end.is_estimated()) return to_qt(explain::describe(end, from_unix_seconds(now)));
  return "should end in " + to_qt(explain::range_text(end, from_unix_seconds(now))) + ", at about " +
         format_time(unix_seconds(end.expected), now);
}

std::vector<QueuedJob> previewed_jobs(const model::PlanRecord& plan, const QStringList& names) {
  std::map<std::string_view, std::int64_t> placed;
  for (const model::PlacedTask& task : plan.placements) placed[task.job] += task.job_id == 0 ? 1 : 0;
  for (const model::PlannedBlock& later : plan.blocks)
    placed[later.job] += later.job_id == 0 ? later.tasks : 0;
  const QSet<QString> wanted(names.begin(), names.end());
  std::vector<QueuedJob> jobs;
  for (const model::PlannedJob& planned : plan.jobs) {
    if (planned.id != 0 || !wanted.contains(to_qt(planned.name))) continue;
    QueuedJob& job =
        jobs.emplace_back(QueuedJob{.name = to_qt(planned.name),
                                    .user = to_qt(planned.user),
                                    .state = "preview",
                                    .priority = planned.priority,
                                    .tasks = static_cast<int>(placed[planned.name]) + planned.unplaced,
                                    .unplaced = planned.unplaced,
                                    .late = planned.lateness > 0,
                                    .expected = explain::expected_end_of(planned, plan.origin)});
    if (job.expected) job.end = unix_seconds(job.expected->expected);
    if (planned.deadline) job.deadline = unix_seconds(plan.origin) + *planned.deadline;
  }
  return jobs;
}

QString describe_preview(const model::PlanRecord& plan, const QueuedJob& job, double now) {
  const auto unplaced = std::ranges::find(plan.unplaced, job.key(), &model::UnplacedTask::job_key);
  if (unplaced != plan.unplaced.end()) {
    return QString("%1 of its %2 cannot start:\n%3")
        .arg(QString::number(job.unplaced), counted(job.tasks, "task"), reasons_cell(*unplaced).hint);
  }
  if (!job.expected) return "Its end cannot be planned yet.";
  QString text =
      QString("With its %1, it %2.").arg(counted(job.tasks, "task"), describe_end(*job.expected, now));
  if (!job.deadline || !job.expected->is_estimated()) return text;
  if (job.end > job.deadline)
    return text + " That is " + format_value(*job.end - *job.deadline, Unit::seconds) +
           " after its deadline.";
  const bool is_safe = unix_seconds(job.expected->cautious) <= *job.deadline;
  return text + (is_safe ? " That meets its deadline." : " It may miss its deadline.");
}

QStringList unplaced_titles() {
  return {"Job", "Task", "Why"};
}

std::vector<Row> unplaced_rows(const model::PlanRecord& plan) {
  constexpr std::size_t most_rows = 1000;
  const model::JobLabels labels = model::labels_of(plan);
  std::set<std::pair<model::JobKey, std::string_view>> listed;
  std::vector<Row> rows;
  for (const model::UnplacedTask& task : plan.unplaced) {
    const std::string_view name = model::base_name(task.task);
    if (rows.size() < most_rows && listed.emplace(task.job_key(), name).second)
      rows.push_back({task_key(task.job_id, name),
                      {{to_qt(labels.of(task.job_key()))}, {to_qt(name)}, reasons_cell(task)}});
  }
  return rows;
}

Plot search_plot(const Search& search) {
  Plot plot{
      .title = search.searching ? "Time until all work ends (still improving)" : "Time until all work ends",
      .unit = Unit::seconds,
      .notice = "The planner starts when there is work to plan.",
      .steps = true};
  if (search.steps.empty()) return plot;
  Curve best{.label = "best plan"};
  Curve bound{.label = "earliest possible", .colour = 1, .dash = 1};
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

QString describe_search(const model::PlanRecord& plan) {
  if (plan.placements.empty() || plan.lower_bound <= 0) return {};
  return QString("Makespan %1, %2 above the lower bound of %3 (%4)")
      .arg(format_value(plan.makespan, Unit::seconds),
           format_value(std::max(0.0, plan.makespan / plan.lower_bound - 1), Unit::share),
           format_value(plan.lower_bound, Unit::seconds), to_qt(plan.algorithm));
}

QString summarise(const model::PlanRecord& plan, double now) {
  if (plan.jobs.empty()) return "No work is planned";
  qsizetype tasks = std::ssize(plan.placements);
  qsizetype unplaced = 0;
  qsizetype late = 0;
  for (const model::PlannedBlock& later : plan.blocks) tasks += later.tasks;
  for (const model::PlannedJob& job : plan.jobs) {
    unplaced += job.unplaced;
    late += job.lateness > 0 ? 1 : 0;
  }
  QString text = counted(std::ssize(plan.jobs) + plan.more_jobs, "job") + ", " + counted(tasks, "task");
  if (tasks > 0) text += ", planned until " + format_time(unix_seconds(plan.origin) + plan.makespan, now);
  if (late > 0) text += "; " + counted(late, "job") + " will be late";
  if (unplaced > 0) text += "; " + counted(unplaced, "task") + " cannot start";
  return text;
}

QString state_of(const GanttLayout::Bar& bar) {
  constexpr std::array names{"done", "failed", "running", "planned", "later"};
  return names.at(static_cast<std::size_t>(bar.state));
}

QStringList labels_of(const GanttLayout& layout, const GanttLayout::Block& block) {
  constexpr std::array signs{"✓ ", "✕ ", "▸ ", "", ""};
  const QString sign = signs.at(static_cast<std::size_t>(block.first().state));
  const QString tasks = name_of_tasks(block);
  if (!block.one_job) return {sign + tasks + " of other jobs", sign + tasks};
  const QString job = layout.job_of(block).label;
  const bool names_task = block.one_task && !block.first().name.empty();
  const QString shortest = names_task ? to_qt(model::base_name(block.first().name)) : job;
  if (layout.grouping() == Grouping::by_job) return {sign + tasks, sign + shortest};
  return {sign + job + ": " + tasks, sign + tasks, sign + shortest};
}

QString describe(const GanttLayout& layout, const GanttLayout::Block& block, double now) {
  const GanttLayout::Bar& first = block.first();
  const QString heading =
      name_of_tasks(block) + " of " + (block.one_job ? layout.job_of(block).label : "several jobs");
  const QString when = QString("from %1 to %2 (%3)")
                           .arg(format_time(block.time.from, now), format_time(block.time.to, now),
                                format_value(block.time.length(), Unit::seconds));
  if (first.task == nullptr) return heading + "\nPlanned " + when + ". Nodes are chosen nearer the time.";
  QSet<QString> nodes;
  for (const GanttLayout::Bar& bar : block.bars) nodes << nodes_of(*bar.task);
  const bool alike =
      std::ranges::all_of(block.bars, [&](const auto& bar) { return bar.cores == first.cores; });
  const QString cores = " with " + counted(first.task->cores, "core") + (block.tasks > 1 ? " each" : "");
  QString text =
      QString("%1\n%2 on %3%4, %5.")
          .arg(heading, capitalised(state_of(first)),
               nodes.size() == 1 ? *nodes.begin() : counted(nodes.size(), "node"), alike ? cores : "", when);
  if (const auto predecessors = layout.predecessors_of(first); !predecessors.empty()) {
    const auto* const last =
        std::ranges::max(predecessors, {}, [](const auto* other) { return other->time.to; });
    text += QString("\nIt comes after %1, which ends at %2.")
                .arg(to_qt(last->name), format_time(last->time.to, now));
  }
  if (first.state == GanttLayout::State::failed) text += "\nDouble-click it to see its errors.";
  if (const auto deadline = layout.deadline_of(block); deadline && block.time.to > *deadline)
    text +=
        "\nIt ends " + format_value(block.time.to - *deadline, Unit::seconds) + " after the job's deadline.";
  return text;
}

QStringList block_titles() {
  return {"Task", "Job", "State", "Node", "Start", "End", "Cores"};
}

std::vector<Row> block_rows(const GanttLayout& layout, const GanttLayout::Block& block, double now) {
  constexpr std::size_t most_rows = 1000;
  std::vector<Row> rows;
  for (const GanttLayout::Bar& bar : block.bars) {
    if (bar.task == nullptr || bar.tasks == 0 || rows.size() == most_rows) continue;
    rows.push_back({task_key(bar.task->job_id, bar.name),
                    {{to_qt(bar.name)},
                     {layout.jobs()[bar.job].label},
                     {state_of(bar), bar.state == GanttLayout::State::failed ? Tone::bad : Tone::plain},
                     {nodes_of(*bar.task)},
                     time_cell(bar.time.from, now),
                     time_cell(bar.time.to, now),
                     {QString::number(bar.task->cores), Tone::plain, bar.task->cores}}});
  }
  return rows;
}

QString plan_csv(const GanttLayout& layout) {
  QString text = csv_line({"job", "task", "state", "node", "cores", "start", "end"});
  QSet<const model::PlacedTask*> written;  // a task on several nodes has a bar on each
  for (const GanttLayout::Bar& bar : layout.bars()) {
    if (bar.task != nullptr && written.contains(bar.task)) continue;
    written << bar.task;
    text += csv_line({csv_text(layout.jobs()[bar.job].label), csv_text(to_qt(bar.name)), state_of(bar),
                      bar.task != nullptr ? csv_text(nodes_of(*bar.task)) : "",
                      csv_number(bar.task != nullptr ? bar.task->cores : bar.cores), csv_time(bar.time.from),
                      csv_time(bar.time.to)});
  }
  for (const model::UnplacedTask& task : layout.plan().unplaced)
    text += csv_line(
        {csv_text(layout.label_of(task.job_key())), csv_text(to_qt(task.task)), "unplaced", "", "", "", ""});
  return text;
}

}  // namespace blomers::gui
