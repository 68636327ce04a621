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
  int skipped = 0;
  std::optional<double> submitted;
  QStringList held_tasks;
  bool awaits_jobs = false;

  model::JobKey key() const { return {id, name.toStdString()}; }
  bool active() const { return state != "done" && state != "cancelled" && state != "failed"; }
};

/// Some of the queue, and some of the jobs that have finished.
struct JobList {
  std::vector<QueuedJob> jobs;
  int unfinished = 0;  ///< in the whole queue
  bool more = false;   ///< unfinished jobs follow these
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

/// "film", "render[3] of film" or "12 tasks of film".
QString subject_of(const QueuedJob& job, const QStringList& tasks);
Cell job_state_cell(const QueuedJob& job);
QStringList job_titles();
/// The queue, then finished jobs from the latest back. A row's key is its job's ID, or else its name.
std::vector<Row> job_rows(const std::vector<QueuedJob>& jobs, double now);

/// "should end in 20s to 35s, at about 19:00:25", or why that is not known.
QString describe_end(const explain::ExpectedEnd& end, double now);

/// The jobs of these names that a preview has added to `plan`.
std::vector<QueuedJob> previewed_jobs(const model::PlanRecord& plan, const QStringList& names);
/// When such a job should end, whether that is late, and why any of its tasks cannot start.
QString describe_preview(const model::PlanRecord& plan, const QueuedJob& job, double now);

QStringList unplaced_titles();
/// One row for all the copies of a task, whose key is its job's ID and its name, a line each. The hint of its
/// last cell has the decisive reason and its remedy.
std::vector<Row> unplaced_rows(const model::PlanRecord& plan);

/// The plan's length and its lower bound at each step, counted from the first.
Plot search_plot(const Search& search);
/// The algorithm, and how far the plan is from its lower bound.
QString describe_search(const model::PlanRecord& plan);

/// "3 jobs, 210 tasks; all should end by 14:02:10".
QString summarise(const model::PlanRecord& plan, double now);

/// What may be written on a block, from the longest to the shortest.
QStringList labels_of(const GanttLayout& layout, const GanttLayout::Block& block);
/// Where and when its tasks run, and what they wait for.
QString describe(const GanttLayout& layout, const GanttLayout::Block& block, double now);
QString state_of(const GanttLayout::Bar& bar);

QStringList block_titles();
/// Its first tasks. A row's key is its job's ID and its name, a line each.
std::vector<Row> block_rows(const GanttLayout& layout, const GanttLayout::Block& block, double now);

QString plan_csv(const GanttLayout& layout);

}  // namespace blomers::gui
