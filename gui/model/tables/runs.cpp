#include "gui/model/tables/runs.hpp"

#include <QFile>
#include <QFileInfo>
#include <algorithm>
#include <cmath>

namespace blomers::gui {
namespace {

Cell run_state_cell(const TaskRun& run) {
  const QString again = run.attempts > 1 ? QString(", attempt %1").arg(run.attempts) : "";
  if (run.state == "failed") return {"✕ failed" + again, Tone::bad};
  if (run.state == "waiting") return {"▲ to be retried", Tone::warning};
  if (run.state == "running") return {"● running" + again, Tone::good};
  return run.state == "done" ? Cell{"✓ done" + again} : Cell{run.state, Tone::absent};
}

Cell delay_cell(const TaskRun& run, double now) {
  const bool running = run.state == "running";
  if (!run.promised_end || !run.end || (!running && run.state != "done")) return {"—", Tone::absent};
  const double delay =
      std::round((running ? std::max(now, *run.promised_end) : *run.end) - *run.promised_end);
  if (delay == 0) return {"on time", Tone::plain, 0};
  return {format_value(std::abs(delay), Unit::seconds) + (delay > 0 ? " late" : " early"),
          delay > 0 ? Tone::warning : Tone::plain, delay};
}

/// Nothing if it is no regular file that can be read.
std::optional<QString> tail_of(const QString& path) {
  constexpr qint64 most_bytes = 32 * 1024;
  QFile file(path);
  if (!QFileInfo(path).isFile() || !file.open(QIODevice::ReadOnly)) return std::nullopt;
  const bool cut = file.size() > most_bytes && file.seek(file.size() - most_bytes);
  const QString text = QString::fromUtf8(file.read(most_bytes));
  return cut ? "[The start is in " + path + "]\n" + text.mid(text.indexOf('\n') + 1) : text;
}

}  // namespace

QStringList run_titles() {
  return {"Task", "State", "Node", "Started", "Took", "Against plan", "CPU time", "Memory", "Outcome"};
}

std::vector<Row> run_rows(const std::vector<TaskRun>& runs, double now) {
  std::vector<const TaskRun*> ordered;
  ordered.reserve(runs.size());
  for (const TaskRun& run : runs) ordered.push_back(&run);
  std::ranges::stable_sort(ordered, std::greater(), [](const TaskRun* run) {
    return std::tuple(run->state == "failed", run->state == "running", run->start);
  });
  std::vector<Row> rows;
  rows.reserve(runs.size());
  for (const TaskRun* run : ordered) {
    const std::optional<double> until = run->state == "running" ? now : run->end;
    const auto took = run->start && until ? std::optional(std::max(0.0, *until - *run->start)) : std::nullopt;
    rows.push_back({run->task,
                    {{run->task},
                     run_state_cell(*run),
                     {run->nodes.join(", ")},
                     time_cell(run->start, now),
                     number_cell(took, Unit::seconds),
                     delay_cell(*run, now),
                     number_cell(run->cpu_seconds, Unit::seconds),
                     number_cell(run->memory, Unit::bytes),
                     {run->outcome}}});
  }
  return rows;
}

QString output_of(const QString& job, const TaskRun& run) {
  const QString heading =
      run.task + " of " + job + ": " + (run.outcome.isEmpty() ? run.state : run.outcome) + "\n\n";
  const OutputFiles& files = run.files;
  if (run.attempts == 0) return heading + "It ran no command, so it has no output.";
  if (files.output.isEmpty()) return heading + "Only the job's owner sees its output, once it has started.";
  if (files.remote)
    return heading + "Its output is still on its node. \"blomers logs\" fetches it from there.";
  // The spool keeps no empty log, so only a missing folder shows that it is elsewhere.
  std::optional<QString> output = tail_of(files.output);
  if (const QFileInfo log(files.output); !log.exists() && QFileInfo(log.path()).isReadable())
    output.emplace();
  const QString errors = files.errors == files.output ? "" : tail_of(files.errors).value_or("");
  if (!output)
    return heading + "Its output cannot be read from here. It is " + files.output + " on " + files.host + '.';
  if (output->isEmpty() && errors.isEmpty()) return heading + "It has written nothing.";
  return heading + *output + (errors.isEmpty() ? "" : "\n[Standard error]\n" + errors);
}

}  // namespace blomers::gui
