// The Node view's first page: its last hours, its processes, our tasks, its GPUs and its temperatures.
#pragma once

#include "gui/charts/time_chart.hpp"
#include "gui/requests/history_feed.hpp"
#include "gui/views/poller.hpp"
#include "gui/views/pool/process_panel.hpp"

namespace blomers::gui {

class ActivityPage : public QWidget {
 public:
  explicit ActivityPage(ViewContext& context);

  void set_node(const QString& id);
  void set_detail(const NodeDetail& detail);
  /// The last hours: up to now, or up to when a node that is down was last heard.
  void reset_span();
  bool ready() const { return feed_.complete() && tasks_.answered(); }

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

 private:
  void show_histories();
  void fit_span(const Plot& plot);
  void hide_unmeasured_charts(const QStringList& known);
  void show_tasks();
  const NodeTask* find_task(const QString& key) const;

  ViewContext& context_;
  QString node_;
  Timeline timeline_;
  bool fitted_ = false;  ///< until the user zooms or pans
  std::optional<double> records_start_;
  HistoryFeed feed_{context_.session(), timeline_};
  std::vector<std::pair<TimeChart*, const Measure*>> charts_;
  Poller<std::vector<NodeTask>> tasks_;
  TableModel task_rows_{node_task_titles()};
  TableModel sensor_rows_{NodeDetail::sensor_titles()};

  ProcessPanel* processes_ = new ProcessPanel(context_, "processes", "Back to &now");
  QLabel* tasks_heading_ = make_heading("Our tasks");
  Table* task_table_ = new Table("node tasks", task_rows_);
  Table* sensor_table_ = new Table("sensors", sensor_rows_);
  QWidget* lists_ = nullptr;
  QWidget* load_charts_ = nullptr;
  QWidget* device_charts_ = nullptr;
};

}  // namespace blomers::gui
