// The Overview: what is wrong, how the pool is used, and what runs for whom. All of it leads to its detail.
#pragma once

#include "gui/charts/heat_map.hpp"
#include "gui/charts/use_chart.hpp"
#include "gui/model/tables/overview.hpp"
#include "gui/views/poller.hpp"
#include "gui/views/view.hpp"

namespace blomers::gui {

class Overview : public View {
  Q_OBJECT

 public:
  explicit Overview(ViewContext& context);

  bool ready() const override;

 Q_SIGNALS:
  /// The index of a resource in `gauge_kinds`.
  void gauge_wanted(int index);
  void alert_menu_wanted(QMenu* menu, qint64 alert);

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

 private:
  void make_layout();
  void link_details();
  void show_all();
  void show_problems();
  void show_work();
  void show_use();
  Span use_span() const;
  const Problem* find_problem(const QString& key) const;
  void open_problem(const Problem& problem);
  void add_problem_menu(QMenu* menu, const QString& key);

  Poller<PoolUse> use_;
  double records_start_ = 0;  ///< of the pool's use, once it is known to lie within the span
  QTimer redraw_;             ///< batches the session's answers
  std::vector<Problem> problems_;
  TableModel problem_rows_{problem_titles()};
  TableModel job_rows_{work_titles()};
  TableModel user_rows_{user_work_titles()};

  ElidedLabel* problem_summary_ = new ElidedLabel("problem summary");
  Table* problem_table_ = new Table("problems", problem_rows_);
  ElidedLabel* node_summary_ = new ElidedLabel("node summary");
  HeatMap* map_ = new HeatMap("overview map", HeatMap::Legend::hidden);
  QComboBox* length_ = make_combo("use span");
  std::array<UseChart*, 4> charts_{new UseChart("cores use"), new UseChart("memory use"),
                                   new UseChart("disk use"), new UseChart("GPU use")};
  ElidedLabel* work_summary_ = new ElidedLabel("work summary");
  ElidedLabel* user_summary_ = new ElidedLabel("user summary");
  Table* job_table_ = new Table("current jobs", job_rows_);
  Table* user_table_ = new Table("current users", user_rows_);
  Notice* use_notice_ = nullptr;
  Notice* notice_ = nullptr;
};

}  // namespace blomers::gui
