// Who and what uses a node: its leading processes and users, and the pool's tasks on it.
#pragma once

#include "gui/model/tables/table_model.hpp"
#include "reports/values.hpp"

namespace blomers::gui {

struct Activity {
  std::optional<double> time;  ///< of the sample; none if there is none
  reports::Processes processes;
  QString notice;  ///< why there is none
};

QStringList process_titles();
/// A row's key is its place in `processes.items`.
std::vector<Row> process_rows(const reports::Processes& processes);
/// "ada 62% and 12 GiB, bob 11% and 2 GiB".
QString summarise_users(const reports::Processes& processes);

struct NodeTask {
  qint64 job_id = 0;  ///< 0 where only the node's agent was asked
  QString job;
  QString task;
  QString user;
  QString state;  ///< "running", "frozen" or "unsupervised"
  std::optional<double> cores;
  std::optional<double> memory;
  std::optional<double> start;
  std::optional<double> end;  ///< expected

  QString key() const { return QString("%1\n%2\n%3\n%4").arg(QString::number(job_id), user, job, task); }
};

QStringList node_task_titles();
std::vector<Row> node_task_rows(const std::vector<NodeTask>& tasks, double now);

}  // namespace blomers::gui
