// The queue, the search and the plan, as rows, plots and sentences.
#pragma once

#include "gui/model/gantt_layout.hpp"
#include "gui/model/plot.hpp"
#include "gui/model/tables/table_model.hpp"
#include "planner/explain/expected_end.hpp"

namespace blomers::gui {

struct QueuedJob {
  qint64 id = 0;
  QString name;
  QString user;
  QString state;
  int priority = 0;
  int tasks = 0;
  int running = 0;
  int done = 0;
  int unplaced = 0;
  std::optional<double> end;  ///< expected, or real once it has finished
  std::optional<double> deadline;
  bool late = false;
  int failed = 0;
  bool has_dispatcher = true;  ///< false while its commands have no dispatcher
  QString site;                ///< that it is delegated to
  std::optional<explain::ExpectedEnd> expected;

  model::JobKey key() const { return {id, name.toStdString()}; }
  bool active() const { return state != "done" && state != "cancelled" && state != "failed"; }
};

struct SearchStep {
  double time = 0;
  double end = 0;  ///< of all work
  double bound = 0;
};

struct Search {
  qint64 revision = -1;
  bool searching = false;
  std::vector<SearchStep> steps;
};

QStringList job_titles();
/// The queue, then finished jobs from the latest back. A row's key is its job's ID.
std::vector<Row> job_rows(const std::vector<QueuedJob>& jobs, double now);

QStringList unplaced_titles();
/// One row for all the copies of a task. The hint of its last cell has every reason and remedy.
std::vector<Row> unplaced_rows(const model::PlanRecord& plan);

/// The plan's length and its lower bound at each step, counted from the first.
Plot search_plot(const Search& search);

/// "3 jobs, 210 tasks; ends 14:02:10, 3% above the lower bound".
QString summarise(const model::PlanRecord& plan, double now);

/// Where and when a task runs, and what it waits for.
QString describe(const GanttLayout& layout, const GanttLayout::Bar& bar, double now);

QString plan_csv(const GanttLayout& layout);

}  // namespace blomers::gui
