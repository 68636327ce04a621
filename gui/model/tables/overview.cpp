#include "gui/model/tables/overview.hpp"

#include <QSet>
#include <algorithm>
#include <limits>
#include <map>

namespace blomers::gui {
namespace {

Problem problem_of(const Alert& alert) {
  const Cell message = alert_message_cell(alert);
  const Health health = alert.rule == "node-silent" ? Health::down
                        : alert.critical            ? Health::critical
                                                    : Health::warning;
  return {QString("alert %1").arg(alert.id),
          health,
          alert.subject,
          message.text,
          alert.since,
          alert.nodes.size() == 1 ? alert.nodes.front() : QString(),
          alert.job,
          alert.id,
          message.hint};
}

/// Empty if the job can go on.
QString obstacle_of(const QueuedJob& job) {
  if (!job.active() || job.state == "held") return {};
  if (job.unplaced > 0) return QString("No node can take %1").arg(counted(job.unplaced, "task"));
  if (job.late) return "It is expected to miss its deadline";
  if (job.failed > 0) return QString("%1 failed").arg(counted(job.failed, "task"));
  return job.has_dispatcher ? "" : QString("It cannot start tasks, since %1 has no dispatcher").arg(job.user);
}

int waiting_tasks(const QueuedJob& job) {
  return std::max(0, job.tasks - job.running - job.done - job.failed);
}

Cell tally_cell(int count) {
  return {QString::number(count), count > 0 ? Tone::plain : Tone::absent, count};
}

/// Some jobs together.
struct WorkTotal {
  int jobs = 0;
  int running_jobs = 0;
  int running = 0;
  int waiting = 0;
  std::optional<double> end;
  bool open_ended = false;  ///< one of them has no expected end

  void add(const QueuedJob& job) {
    ++jobs;
    running_jobs += job.running > 0 ? 1 : 0;
    running += job.running;
    waiting += waiting_tasks(job);
    end = std::max(end, job.end);
    open_ended |= !job.end || job.unplaced > 0;
  }
};

}  // namespace

std::vector<Problem> problems_of(const ServiceInfo& service, const std::vector<Alert>& alerts,
                                 const std::vector<Node>& nodes, const std::vector<QueuedJob>& jobs) {
  std::vector<Problem> problems;
  QSet<QString> known_down;
  QSet<qint64> known_jobs;
  for (const Alert& alert : alerts) {
    if (alert.ended) continue;
    if (!alert.silenced) problems.push_back(problem_of(alert));
    if (alert.rule == "node-silent") known_down.unite({alert.nodes.begin(), alert.nodes.end()});
    known_jobs.insert(alert.job);
  }
  for (const QString& fault : service.faults)
    problems.push_back({fault, Health::critical, "scheduler", fault});
  const bool told = std::ranges::any_of(
      alerts, [](const Alert& alert) { return alert.rule == "standby-lost" && !alert.ended; });
  if (service.standby.state == Standby::State::at_risk && !told)
    problems.push_back(
        {"standby", Health::warning, "scheduler", service.standby.summary + ". " + service.standby.detail});
  for (const Node& node : nodes) {
    const bool down = node.health() == Health::down;
    if (down ? !known_down.contains(node.name) : node.health() == Health::warning && !node.alert)
      problems.push_back({"node " + node.id, node.health(), node.name, remarks_on(node).value(0),
                          down ? node.seen : std::nullopt, node.id});
  }
  for (const QueuedJob& job : jobs) {
    if (const QString obstacle = obstacle_of(job); !obstacle.isEmpty() && !known_jobs.contains(job.id))
      problems.push_back(
          {QString("job %1").arg(job.id), Health::warning, job.name, obstacle, {}, {}, job.id});
  }
  std::ranges::stable_sort(problems, std::greater(),
                           [](const Problem& problem) { return std::pair(problem.health, problem.since); });
  return problems;
}

QStringList problem_titles() {
  return {"State", "Subject", "What is wrong", "For"};
}

std::vector<Row> problem_rows(const std::vector<Problem>& problems, double now) {
  std::vector<Row> rows;
  rows.reserve(problems.size());
  for (const Problem& problem : problems) {
    rows.push_back({problem.key,
                    {problem.health == Health::down ? Cell{"✕ down", Tone::bad, -1}
                                                    : severity_cell(problem.health == Health::critical),
                     {problem.subject},
                     {.text = problem.text, .hint = problem.hint},
                     problem.since ? Cell{format_age(now - *problem.since), Tone::plain, now - *problem.since}
                                   : Cell{}}});
  }
  return rows;
}

QStringList work_titles() {
  return {"Job", "User", "Running", "Waiting", "Done", "Expected end"};
}

std::vector<Row> work_rows(const std::vector<QueuedJob>& jobs, double now) {
  std::vector<const QueuedJob*> unfinished;
  for (const QueuedJob& job : jobs) {
    if (job.active()) unfinished.push_back(&job);
  }
  std::ranges::stable_sort(unfinished, {}, [](const QueuedJob* job) {
    return std::pair(job->running == 0, job->end.value_or(std::numeric_limits<double>::max()));
  });
  std::vector<Row> rows;
  for (const QueuedJob* job : unfinished) {
    const double done = job->tasks > 0 ? static_cast<double>(job->done) / job->tasks : 0;
    Cell end = time_cell(job->end, now);
    if (job->late) end = {"▲ " + end.text, Tone::warning, end.order, {}, "After its deadline"};
    if (job->unplaced > 0) end = {"▲ cannot end", Tone::warning, {}, {}, obstacle_of(*job)};
    if (job->state == "held") end = {"held", Tone::absent};
    rows.push_back({QString::number(job->id),
                    {{job->name},
                     {job->user},
                     tally_cell(job->running),
                     tally_cell(waiting_tasks(*job)),
                     {QString("%1 of %2").arg(job->done).arg(job->tasks), Tone::plain, done, done},
                     end}});
  }
  return rows;
}

QString summarise_work(const std::vector<QueuedJob>& jobs, double now) {
  WorkTotal all;
  for (const QueuedJob& job : jobs) {
    if (job.active()) all.add(job);
  }
  if (all.jobs == 0) return {};
  QString text = QString("%1 running, %2 waiting").arg(all.running_jobs).arg(all.jobs - all.running_jobs);
  if (!all.end) return text;
  return text + (all.open_ended ? "; what is planned should end by " : "; all should end by ") +
         format_time(*all.end, now);
}

QStringList user_work_titles() {
  return {"User", "Running", "Waiting", "Last end"};
}

std::vector<Row> user_work_rows(const std::vector<QueuedJob>& jobs, double now) {
  std::map<QString, WorkTotal> users;
  for (const QueuedJob& job : jobs) {
    if (job.active()) users[job.user].add(job);
  }
  std::vector<Row> rows;
  rows.reserve(users.size());
  for (const auto& [user, total] : users) {
    rows.push_back({user,
                    {{.text = user, .hint = QString("%1: %2").arg(user, counted(total.jobs, "job"))},
                     tally_cell(total.running),
                     tally_cell(total.waiting),
                     time_cell(total.end, now)}});
  }
  std::ranges::stable_sort(rows, std::greater(), [](const Row& row) { return row.cells[1].order; });
  return rows;
}

}  // namespace blomers::gui
