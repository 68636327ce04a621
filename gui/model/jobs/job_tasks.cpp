#include "gui/model/jobs/job_tasks.hpp"

#include <QRegularExpression>
#include <QSet>
#include <algorithm>
#include <map>
#include <numeric>
#include <span>

#include "gui/model/jobs/job_form.hpp"

namespace blomers::gui {
namespace {

constexpr std::size_t most_listed_tasks = 200;

QString base_of(const QString& copy) {
  return to_qt(model::base_name(copy.toStdString()));
}

/// The names of the tasks that may not have started, with the state to show for each.
std::vector<std::pair<QString, QString>> unstarted_candidates(const QueuedJob& job,
                                                              const model::Job& definition, bool complete,
                                                              const QString& wanted) {
  const int copies = std::transform_reduce(definition.tasks.begin(), definition.tasks.end(), 0, std::plus(),
                                           model::copy_count);
  const QString state = job.active() ? "waiting" : "skipped";
  std::vector<std::pair<QString, QString>> names;
  for (const model::Task& task : definition.tasks) {
    const int count = model::copy_count(task);
    if (complete && copies == job.tasks) {
      for (int copy = 0; copy < count; ++copy) names.emplace_back(to_qt(model::copy_name(task, copy)), state);
    } else if (model::copy_named(task, wanted.toStdString()).value_or(count) < count) {
      names.emplace_back(wanted, state);
    } else if (job.active() && names.size() < most_listed_tasks && (count > 1 || complete)) {
      names.emplace_back(to_qt(task.name), "all");
    }
  }
  return names;
}

Cell outcome_cell(const TaskRun& run) {
  const QString again = run.attempts > 1 ? QString(" (attempt %1)").arg(run.attempts) : "";
  const auto or_else = [&run](const char* state) { return run.outcome.isEmpty() ? state : run.outcome; };
  if (run.state == "failed") return {"✕ " + or_else("failed") + again, Tone::bad};
  if (run.state == "running")
    return {"● " + or_else("running").remove(QRegularExpression("^is ")) + again, Tone::good};
  if (run.state == "done") return {.text = "✓ done" + again, .hint = run.outcome};
  if (run.state == "held") return {"▲ held", Tone::warning};
  if (run.state == "waiting" && run.attempts > 0) return {"▲ to be retried: " + run.outcome, Tone::warning};
  return {run.state == "all" ? "all its copies" : run.state, Tone::absent};
}

/// What the copies of one task have used.
struct TaskUse {
  int runs = 0;
  std::vector<double> seconds;
  std::vector<double> cores;
  std::vector<double> memory;
};

std::optional<double> median_of(std::vector<double> values) {
  if (values.empty()) return std::nullopt;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// `asked` is 0 if the task does not say.
Cell use_cell(std::optional<double> used, double asked, Unit unit, const QString& hint) {
  if (!used) return {"—", Tone::absent};
  if (asked == 0) return {.text = format_value(*used, unit), .order = used, .hint = hint};
  const double share = *used / asked;
  return {format_value(*used, unit) + " of " + format_value(asked, unit),
          share > 1.25 ? Tone::warning : Tone::plain, share, std::min(share, 1.0), hint};
}

Row use_row(const model::Task& task, const TaskUse& use) {
  // Shorter runs are mostly their start-up, and say little of what the task needs.
  constexpr double telling_seconds = 10;
  const std::optional<double> seconds = median_of(use.seconds);
  const std::optional<double> cores = median_of(use.cores);
  const auto peak = use.memory.empty() ? std::nullopt : std::optional(std::ranges::max(use.memory));
  const double estimate = task.estimate_given && !task.division ? task.estimate.count() : 0;
  const auto memory = static_cast<double>(task.memory.count);
  const bool is_telling = seconds >= telling_seconds;
  QStringList advice;
  if (memory > 0 && peak > memory) advice << "ask for more memory";
  if (is_telling && peak && *peak < memory / 3) advice << "ask for less memory";
  if (is_telling && cores > task.max_cores * 1.25) advice << "ask for more cores";
  if (is_telling && cores && task.cores > 1 && *cores < task.cores / 2.0) advice << "ask for fewer cores";
  if (estimate > 0 && is_telling && *seconds > estimate * 2) advice << "raise the estimate";
  if (estimate > telling_seconds && seconds && *seconds < estimate / 3) advice << "lower the estimate";
  return {to_qt(task.name),
          {{to_qt(task.name)},
           {QString::number(use.runs), Tone::plain, use.runs},
           use_cell(seconds, estimate, Unit::seconds, "The median run time, of the estimate"),
           use_cell(cores, task.cores, Unit::number, "The median of the cores kept busy, of those asked for"),
           use_cell(peak, memory, Unit::bytes, "The highest peak, of the memory asked for"),
           {advice.join("; ")}}};
}

}  // namespace

std::vector<TaskRun> list_tasks(const QueuedJob& job, const model::Job* definition, JobTasks tasks,
                                const QString& wanted) {
  std::vector<TaskRun> runs = std::move(tasks.runs);
  QSet<QString> listed;
  for (const TaskRun& run : runs) listed << run.task;
  if (definition != nullptr) {
    for (const auto& [name, state] : unstarted_candidates(job, *definition, tasks.complete, wanted)) {
      if (!listed.contains(name)) runs.push_back({name, state});
    }
  }
  for (TaskRun& run : runs) {
    const bool is_held = job.held_tasks.contains(run.task) || job.held_tasks.contains(base_of(run.task));
    if (is_held && (run.state == "waiting" || run.state == "all")) run.state = "held";
  }
  std::ranges::stable_sort(runs, std::greater(), [](const TaskRun& run) {
    return std::tuple(run.state == "failed", run.state == "running",
                      run.state == "all" || run.state == "held",
                      run.nodes.isEmpty() ? std::nullopt : run.start);
  });
  return runs;
}

QStringList task_titles() {
  return {"Task", "Outcome", "Node", "Started", "Took", "Expected", "CPU time", "Memory"};
}

Row task_row(const TaskRun& run, double now) {
  const std::optional<double> start = run.nodes.isEmpty() ? std::nullopt : run.start;
  const std::optional<double> until = run.state == "running" ? now : run.end;
  const auto took = start && until ? std::optional(std::max(0.0, *until - *start)) : std::nullopt;
  Cell took_cell = number_cell(took, Unit::seconds);
  if (took && run.expected && *took > *run.expected * 1.5 + 1) took_cell.tone = Tone::warning;
  return {run.task,
          {{run.task},
           outcome_cell(run),
           {run.nodes.join(", ")},
           time_cell(start, now),
           took_cell,
           number_cell(run.expected, Unit::seconds),
           number_cell(run.cpu_seconds, Unit::seconds),
           number_cell(run.memory, Unit::bytes)}};
}

QStringList use_titles() {
  return {"Task", "Runs", "Run time", "Cores", "Memory", "Next time"};
}

std::vector<Row> use_rows(const model::Job& definition, const std::vector<TaskRun>& runs) {
  std::map<QString, TaskUse> uses;
  for (const TaskRun& run : runs) {
    if (run.attempts == 0 || !run.start || !run.end || (run.state != "done" && run.state != "failed"))
      continue;
    TaskUse& use = uses[base_of(run.task)];
    ++use.runs;
    if (run.memory) use.memory.push_back(*run.memory);
    const double seconds = *run.end - *run.start;
    if (run.state == "failed" || seconds <= 0) continue;  // it was cut short
    use.seconds.push_back(seconds);
    if (run.cpu_seconds) use.cores.push_back(*run.cpu_seconds / seconds);
  }
  std::vector<Row> rows;
  for (const model::Task& task : definition.tasks) {
    if (const auto use = uses.find(to_qt(task.name)); use != uses.end())
      rows.push_back(use_row(task, use->second));
  }
  return rows;
}

QString describe_definition(const model::Job& definition) {
  QStringList lines;
  const auto add = [&lines](const FormFields& fields, const QString& indent) {
    for (const auto& [field, value] : fields.asKeyValueRange()) {
      if (!value.isEmpty()) lines << indent + field + ": " + value;
    }
  };
  add(fields_of(definition), "");
  if (!definition.directory.empty()) lines << "directory: " + to_qt(definition.directory);
  for (const model::Task& task :
       std::span(definition.tasks).first(std::min(definition.tasks.size(), most_listed_tasks))) {
    const int count = model::copy_count(task);
    lines << ""
          << "Task " + to_qt(task.name) + (count > 1 ? QString(", %1 copies").arg(count) : "");
    QStringList after;
    for (const model::Dependency& dependency : task.after) after << to_qt(dependency.task);
    add({{"after", after.join(", ")}, {"command", to_qt(task.command).left(4000)}}, "    ");
    add(fields_of(task), "    ");
  }
  if (definition.tasks.size() > most_listed_tasks)
    lines << ""
          << "And " + counted(std::ssize(definition.tasks) - qsizetype{most_listed_tasks}, "more task") + '.';
  return lines.join('\n');
}

}  // namespace blomers::gui
