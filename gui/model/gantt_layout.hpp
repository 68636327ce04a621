// A plan as rows of blocks. A block is a run of like tasks, as high at each moment as the cores that they
// hold.
#pragma once

#include <QHash>
#include <QStringList>
#include <map>
#include <memory>
#include <span>

#include "gui/model/timeline.hpp"
#include "planner/model/conversion/plan_record.hpp"

namespace blomers::gui {

using SharedPlan = std::shared_ptr<const model::PlanRecord>;

struct EndedTask {
  model::PlacedTask task;  ///< in Unix seconds, since it belongs to no plan
  bool failed = false;
};

/// The latest first.
using SharedPast = std::shared_ptr<const std::vector<EndedTask>>;

enum class Grouping { by_node, by_location, by_job };

/// By node, unless so many take work that a screen would show only a few.
Grouping usual_grouping(const model::PlanRecord& plan);

/// Times are Unix seconds, and heights are pixels from the top of the first row.
class GanttLayout {
 public:
  /// Only so many jobs have a colour of their own. The others share the series of this number.
  static constexpr int other_jobs = 10;

  /// Work that is `later` is too far off to have been given nodes.
  enum class State { done, failed, running, planned, later };

  struct Job {
    QString label;
    model::JobId id = 0;
    const model::PlannedJob* planned = nullptr;  ///< null if it has only ended tasks
    int series = other_jobs;
  };
  /// One task in one row, or some later work.
  struct Bar {
    const model::PlacedTask* task = nullptr;  ///< null for later work
    std::string_view name;
    State state = State::planned;
    int job = 0;
    Span time;
    double cores = 1;
    std::int64_t tasks = 1;
    bool one_job = true;  ///< if not, `job` is the first of several
    int series = other_jobs;
    int row = 0;
    int kind = 0;  ///< the same for like tasks
    int block = 0;
  };
  struct Step {
    Span time;
    Span share;  ///< of the row's height, from its top
    bool starts_task = false;
  };
  struct Block {
    std::span<const Bar> bars;  ///< in order of start
    Span time;
    std::int64_t tasks = 0;
    bool one_job = true;
    bool one_task = true;  ///< its bars are copies of one task
    std::vector<Step> steps;

    const Bar& first() const { return bars.front(); }
  };
  struct Row {
    QString label;
    QString note;      ///< its cores or owner, or why it takes no new work
    QString location;  ///< of a node, in a pool that has several
    QString node;      ///< empty unless it is one node's
    double cores = 0;  ///< that its whole height stands for
    std::span<const Block> blocks;
    double top = 0;
    double height = 0;

    QString full_note() const { return location.isEmpty() ? note : location + ", " + note; }
  };
  struct Arrow {
    const Bar* from;
    const Bar* to;
  };

  /// `past` may be null. The jobs with the `favoured` labels are the first to get a colour.
  GanttLayout(SharedPlan plan, SharedPast past, Grouping grouping, const QStringList& favoured = {});
  GanttLayout(const GanttLayout&) = delete;
  GanttLayout& operator=(const GanttLayout&) = delete;

  /// Sets the heights, which grow with the cores and shrink, within limits, to fit `room`. `line` is the
  /// height of text.
  void fit(double room, double line);

  const model::PlanRecord& plan() const { return *plan_; }
  Grouping grouping() const { return grouping_; }
  /// The plan's jobs, then those that have only ended tasks. By job, the rows are in the same order.
  const std::vector<Job>& jobs() const { return jobs_; }
  const Job& job_of(const Block& block) const { return jobs_[block.first().job]; }
  /// The labels of the jobs that have a colour, by series.
  const QStringList& series() const { return series_; }
  bool has_other_jobs() const { return has_other_jobs_; }
  QString label_of(const model::JobKey& job) const;
  const std::vector<Row>& rows() const { return rows_; }
  const std::vector<Bar>& bars() const { return bars_; }
  const Block& block_of(const Bar& bar) const { return blocks_[bar.block]; }
  bool empty() const { return bars_.empty(); }
  double height() const { return rows_.empty() ? 0 : rows_.back().top + rows_.back().height; }
  Span extent_of(const Block& block, const Step& step) const;
  /// None if its tasks are of several jobs.
  std::optional<double> deadline_of(const Block& block) const;
  /// The work that has nodes, some of the later work, and as much of the past, ten minutes at least.
  Span time() const;
  /// Of all the bars of the job with this label, if it has any.
  std::optional<Span> time_of(const QString& label) const;
  double absolute(double plan_time) const { return unix_seconds(plan_->origin) + plan_time; }

  /// Null below the last row.
  const Row* row_at(double y) const;
  /// A miss by up to `slack` seconds counts as a hit, so that thin blocks can be clicked. Failures win.
  const Block* block_at(double time, double y, double slack) const;
  /// The latest bar of this task of the job with this label.
  const Bar* find(const QString& label, std::string_view task) const;
  /// The next block in time, or the nearest in the next row that has any. Without `from`, the first block.
  const Block* neighbour(const Block* from, int blocks_right, int rows_down) const;

  /// For each precedence, from the copy that ends last to the one that starts first.
  const std::vector<Arrow>& arrows() const { return arrows_; }
  /// Of each task that `bar` waits for, the copy that ends last.
  std::vector<const Bar*> predecessors_of(const Bar& bar) const;

 private:
  struct Stage {
    const Bar* first = nullptr;
    const Bar* last = nullptr;
  };

  void label_jobs();
  void make_bars();
  void choose_series(const QStringList& favoured);
  void assign_rows();
  void assign_kinds();
  void make_blocks();
  void find_arrows();
  int job_with(const QString& label) const;

  SharedPlan plan_;
  SharedPast past_;
  Grouping grouping_;
  model::JobLabels labels_;
  std::vector<Job> jobs_;
  QStringList series_;
  bool has_other_jobs_ = false;
  std::vector<Row> rows_;
  std::vector<Bar> bars_;
  std::vector<Block> blocks_;
  std::map<std::pair<int, std::string_view>, Stage> stages_;
  std::vector<Arrow> arrows_;
};

/// Gives each of `jobs` one of `colours`: the one that it had, or else the least used.
QHash<QString, int> job_colours(const QStringList& jobs, const QHash<QString, int>& before, int colours);

}  // namespace blomers::gui
