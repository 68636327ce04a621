// The overview's lists: what needs attention, and what runs and waits for whom.
#pragma once

#include "gui/model/access.hpp"
#include "gui/model/tables/alerts.hpp"
#include "gui/model/tables/node.hpp"
#include "gui/model/tables/schedule.hpp"

namespace blomers::gui {

struct Problem {
  QString key;
  Health health = Health::warning;
  QString subject;
  QString text;
  std::optional<double> since;
  QString node;      ///< by ID or name, if it is about one node
  qint64 job = 0;    ///< if it is about one job
  qint64 alert = 0;  ///< if one was raised
  QString hint;      ///< the alert's own words
};

/// The alerts that need attention, and the faults of the scheduler, the nodes and the jobs that have no alert
/// yet. The worst come first, and among equals the newest.
std::vector<Problem> problems_of(const ServiceInfo& service, const std::vector<Alert>& alerts,
                                 const std::vector<Node>& nodes, const std::vector<QueuedJob>& jobs);
QStringList problem_titles();
std::vector<Row> problem_rows(const std::vector<Problem>& problems, double now);

QStringList work_titles();
/// The unfinished jobs: those that run first, then by their expected end. A row's key is its job's ID.
std::vector<Row> work_rows(const std::vector<QueuedJob>& jobs, double now);
/// "3 running, 2 waiting; all should end by 14:02:10".
QString summarise_work(const std::vector<QueuedJob>& jobs, double now);

QStringList user_work_titles();
/// A row's key is its user's name.
std::vector<Row> user_work_rows(const std::vector<QueuedJob>& jobs, double now);

}  // namespace blomers::gui
