// A plan as rows of bars that do not overlap, with the arrows between them.
#pragma once

#include <QHash>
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

enum class Grouping { by_node, by_job };

/// Times are Unix seconds, and heights are pixels from the top of the first row.
class GanttLayout {
 public:
  struct Bar {
    const model::PlacedTask* task = nullptr;
    const EndedTask* ended = nullptr;  ///< null if it runs or is planned
    int job = 0;                       ///< in `job_names`
    Span time;
    int row = 0;
    int lane = 0;
  };
  struct Row {
    QString label;
    QString note;  ///< its location or owner, or why it takes no work
    int first_bar = 0;
    int bar_count = 0;
    int lanes = 1;
    double top = 0;
    double height = 0;
  };
  struct Arrow {
    const Bar* from;
    const Bar* to;
  };

  /// `past` may be null.
  GanttLayout(SharedPlan plan, SharedPast past, Grouping grouping);
  GanttLayout(const GanttLayout&) = delete;
  GanttLayout& operator=(const GanttLayout&) = delete;

  /// Sets the heights: lanes shrink, within limits, to fit `room`. `line` is the height of text.
  void fit(double room, double line);

  const model::PlanRecord& plan() const { return *plan_; }
  Grouping grouping() const { return grouping_; }
  /// The labels of the plan's jobs, then of those that have only ended tasks.
  const QStringList& job_names() const { return job_names_; }
  /// A job's entry in `job_names`, if it has one.
  QString label_of(const model::JobKey& job) const;
  /// By job, the rows are in the order of `job_names`.
  const std::vector<Row>& rows() const { return rows_; }
  bool empty() const { return bars_.empty(); }
  /// In order of start.
  std::span<const Bar> bars(const Row& row) const;
  double height() const { return rows_.empty() ? 0 : rows_.back().top + rows_.back().height; }
  Span extent_of(const Bar& bar) const;
  /// How long after its job's deadline it ends; 0 if it does not.
  double lateness_of(const Bar& bar) const;
  /// All the planned work, and an equally long part of the past, ten minutes at least.
  Span time() const;
  /// Of all the bars of the job with this label, if it has any.
  std::optional<Span> time_of(const QString& label) const;
  double absolute(double plan_time) const { return unix_seconds(plan_->origin) + plan_time; }

  /// A miss by up to `slack` seconds counts as a hit, so that thin bars can be clicked.
  const Bar* bar_at(double time, double y, double slack) const;
  /// The latest bar of this task of the job with this label.
  const Bar* find(const QString& label, std::string_view task) const;
  /// The next bar in time, or the nearest in the next row that has any. Without `from`, the first bar.
  const Bar* neighbour(const Bar* from, int bars_right, int rows_down) const;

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
  void assign_lanes();
  void find_arrows();

  SharedPlan plan_;
  SharedPast past_;
  Grouping grouping_;
  model::JobLabels labels_;
  QStringList job_names_;
  std::vector<Row> rows_;
  std::vector<Bar> bars_;
  std::map<std::pair<int, std::string_view>, Stage> stages_;
  std::vector<Arrow> arrows_;
};

/// Gives each of `jobs` one of `colours`: the one that it had, or else the least used.
QHash<QString, int> job_colours(const QStringList& jobs, const QHash<QString, int>& before, int colours);

}  // namespace blomers::gui
