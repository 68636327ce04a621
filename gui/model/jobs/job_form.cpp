#include "gui/model/jobs/job_form.hpp"

#include <QFileInfo>
#include <QRegularExpression>

#include "core/error.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "gui/model/format.hpp"
#include "planner/formats/need_text.hpp"
#include "planner/formats/times.hpp"
#include "planner/model/gpus.hpp"

namespace blomers::gui {
namespace {

QStringList parts_of(const QString& list) {
  QStringList parts = list.split(';');
  for (QString& part : parts) part = part.trimmed();
  parts.removeAll("");
  return parts;
}

QString count_field(int count, int usual = 0) {
  return count != usual ? QString::number(count) : QString();
}

QString size_field(std::optional<Bytes> size) {
  return size && size->count > 0 ? to_qt(format_bytes(*size)) : QString();
}

QString duration_field(std::optional<Seconds> span) {
  return span ? to_qt(format_duration(*span)) : QString();
}

QString time_field(std::optional<Timestamp> time) {
  return time ? to_qt(format_local_time(*time)) : QString();
}

QString need_field(const model::Requirement& need) {
  using Kind = model::Requirement::Kind;
  const QString names = to_qt_list(need.names).join(',');
  if (need.kind == Kind::node) return "node=" + names;
  if (need.kind == Kind::site) return "location=" + names;
  if (need.kind == Kind::resource) return "resource=" + names + ':' + QString::number(need.amount);
  return names + to_qt(need.versions);
}

void add_sweep(Json& task, const QString& part) {
  static const QRegularExpression is_count(R"(^\d+$)");
  static const QRegularExpression is_range(R"(^-?[\d.]+\.\.\S+$)");
  static const QRegularExpression is_pattern(R"(^\S*[*?[]\S*$)");
  const qsizetype equals = part.indexOf('=');
  if (part.contains(is_count)) {
    task["count"] = part.toStdString();
  } else if (equals > 0) {
    const QString values = part.mid(equals + 1).trimmed();
    const char* const kind = values.contains(is_range)     ? "range"
                             : values.contains(is_pattern) ? "files"
                                                           : "values";
    task["sweep"].push_back(
        {{"name", part.left(equals).trimmed().toStdString()}, {kind, values.toStdString()}});
  } else if (part.endsWith(".csv", Qt::CaseInsensitive)) {
    task["sweep"].push_back({{"csv", part.toStdString()}});
  } else {
    throw InputError("the sweep " + in_quotes(part.toStdString()) +
                     " must be a number of copies, a CSV file, or like X=1..100");
  }
}

/// Its program, as "blomers submit" names a job.
QString name_for(const QString& command) {
  const QString program = QFileInfo(command.simplified().section(' ', 0, 0)).completeBaseName().left(40);
  return program.contains(QRegularExpression("[^0-9-]")) ? program : "commands";
}

}  // namespace

FormFields fields_of(const model::Job& job) {
  return {{"name", to_qt(job.name)},
          {"priority", count_field(job.priority)},
          {"start", time_field(job.start)},
          {"deadline", time_field(job.deadline)},
          {"max-running", count_field(job.max_running)}};
}

FormFields fields_of(const model::Task& task) {
  QStringList needs;
  for (const model::Requirement& need : task.needs) {
    if (!model::is_for_gpus(need)) needs << need_field(need);
  }
  return {{"estimate", task.estimate_given ? duration_field(task.estimate) : QString()},
          {"time-limit", duration_field(task.execution.time_limit)},
          {"retries", count_field(task.execution.retries)},
          {"cores", QString::number(task.cores) +
                        (task.max_cores > task.cores ? '-' + QString::number(task.max_cores) : "")},
          {"memory", size_field(task.memory)},
          {"memory-limit", size_field(task.execution.memory_limit)},
          {"disk", size_field(task.disk)},
          {"gpus", count_field(model::gpu_count(task))},
          {"needs", needs.join("; ")}};
}

Json changes_between(const FormFields& before, const FormFields& after, Timestamp now) {
  Json patch = Json::object();
  for (const auto& [field, typed] : after.asKeyValueRange()) {
    const QString text = typed.trimmed();
    if (text == before.value(field)) continue;
    Json& value = patch[field.toStdString()];
    if (field == "needs") {
      value = Json::array();
      for (const QString& need : parts_of(text)) value.push_back(formats::need_from_text(need.toStdString()));
    } else if (!text.isEmpty()) {
      value = text.toStdString();
    }
  }
  // With a start of 22:00, a deadline of 06:00 is the morning after.
  for (const char* field : {"start", "deadline"}) {
    const auto moment =
        formats::next_time_of_day(optional_member<std::string>(patch, field).value_or(""), now);
    if (!moment) continue;
    patch[field] = format_timestamp(*moment);
    now = *moment;
  }
  return patch;
}

Json job_from_form(const FormFields& fields, Timestamp now) {
  const QString command = fields.value("command").trimmed();
  if (command.isEmpty()) throw InputError("write the command that the job is to run");
  const auto given = [&](FormFields known) {
    for (auto [field, text] : known.asKeyValueRange()) text = fields.value(field);
    return changes_between({}, known, now);
  };
  Json task = given(fields_of(model::Task()));
  task.update({{"name", "task"}, {"command", command.toStdString()}});
  for (const QString& part : parts_of(fields.value("sweep"))) add_sweep(task, part);
  Json job = given(fields_of(model::Job()));
  if (!job.contains("name")) job["name"] = name_for(command).toStdString();
  job.update({{"directory", fields.value("directory").toStdString()}, {"tasks", Json::array({task})}});
  return job;
}

}  // namespace blomers::gui
