#include "gui/model/tables/activity.hpp"

#include <algorithm>

namespace blomers::gui {
namespace {

std::optional<double> resident_bytes(const reports::Consumer& consumer) {
  return consumer.memory ? std::optional(static_cast<double>(consumer.memory->count)) : std::nullopt;
}

Cell io_cell(const reports::Consumer& consumer) {
  if (!consumer.read_rate || !consumer.write_rate)
    return consumer.blocked > 0 ? Cell{"waiting", Tone::warning, 0} : Cell{"—", Tone::absent};
  return number_cell(consumer.read_rate->count + consumer.write_rate->count, Unit::bytes_per_second);
}

}  // namespace

QStringList process_titles() {
  return {"Program", "User", "CPU", "Memory", "Disk"};
}

std::vector<Row> process_rows(const reports::Processes& processes) {
  std::vector<Row> rows;
  for (const reports::Consumer& item : processes.items) {
    QString name =
        item.is_job() ? QString("job %1: %2").arg(to_qt(item.name), to_qt(item.program)) : to_qt(item.name);
    if (item.processes > 1) name += QString(" × %1").arg(item.processes);
    Cell cpu = number_cell(item.used, Unit::share);
    cpu.share = item.used;
    if (item.cores) cpu.hint = format_value(*item.cores, Unit::cores) + " cores";
    rows.push_back({QString::number(rows.size()),
                    {{.text = name, .hint = item.pid ? name + QString(", PID %1").arg(*item.pid) : name},
                     {to_qt(item.user)},
                     cpu,
                     number_cell(resident_bytes(item), Unit::bytes),
                     io_cell(item)}});
  }
  return rows;
}

QString summarise_users(const reports::Processes& processes) {
  QStringList parts;
  for (const reports::Consumer& user : processes.users) {
    parts << QString("%1 %2 and %3")
                 .arg(to_qt(user.name), number_cell(user.used, Unit::share).text,
                      number_cell(resident_bytes(user), Unit::bytes).text);
  }
  return parts.join(", ");
}

QStringList node_task_titles() {
  return {"Task", "User", "Cores", "Memory", "Age", "Ends"};
}

std::vector<Row> node_task_rows(const std::vector<NodeTask>& tasks, double now) {
  std::vector<Row> rows;
  rows.reserve(tasks.size());
  for (const NodeTask& task : tasks) {
    const double age = std::max(0.0, now - task.start.value_or(now));
    rows.push_back({task.key(),
                    {{task.job + ": " + task.task},
                     {task.user},
                     number_cell(task.cores, Unit::cores),
                     number_cell(task.memory > 0 ? task.memory : std::nullopt, Unit::bytes),
                     task.state == "running" ? Cell{format_age(age), Tone::plain, age}
                                             : Cell{task.state, Tone::warning, age},
                     time_cell(task.end, now)}});
  }
  return rows;
}

}  // namespace blomers::gui
