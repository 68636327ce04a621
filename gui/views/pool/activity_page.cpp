#include "gui/views/pool/activity_page.hpp"

#include <cmath>

#include "gui/requests/node_requests.hpp"

namespace blomers::gui {
namespace {

constexpr double last_hours = 6 * 3600;

}  // namespace

ActivityPage::ActivityPage(ViewContext& context)
    : context_(context),
      tasks_(
          context.session(), *this,
          [this](auto reply) { fetch_node_tasks(context_.session(), node_, std::move(reply)); },
          [this] { show_tasks(); }) {
  using enum TimeChart::Legend;
  for (const auto& [title, legend] : {std::pair("CPU used", in_title),
                                      {"Memory used", in_title},
                                      {"Network traffic", beside},
                                      {"Storage used", beside}}) {
    auto* const chart = new TimeChart(QString("node ") + title, timeline_, legend);
    charts_.emplace_back(chart, &measure_titled(title));
    connect(chart, &TimeChart::peak_clicked, this, [this](const QString& node, Span period) {
      if (lists_->isVisible()) processes_->show_past(node, period);
    });
    connect(processes_, &ProcessPanel::time_changed, chart, &TimeChart::set_picked);
  }
  load_charts_ = make_row({charts_[0].first, charts_[1].first}, nullptr);
  device_charts_ = make_column({charts_[2].first, charts_[3].first}, nullptr);
  device_charts_->hide();
  task_table_->stretch_column(0);
  sensor_table_->stretch_column(0);
  QWidget* const tasks = make_column({tasks_heading_, task_table_}, task_table_);
  lists_ =
      make_splitter("activity lists", Qt::Horizontal,
                    {{processes_, 47},
                     {make_splitter("activity side", Qt::Vertical, {{tasks, 55}, {sensor_table_, 45}}), 53}});
  auto* const layout = new QVBoxLayout(this);
  layout->setContentsMargins(6, 6, 6, 6);
  layout->addWidget(
      make_splitter("activity splitter", Qt::Vertical,
                    {{load_charts_, 33}, {make_column({lists_, device_charts_}, nullptr), 67}}));

  connect(&timeline_, &Timeline::moved_by_user, this, [this] { fitted_ = false; });
  connect(&feed_, &HistoryFeed::changed, this, &ActivityPage::show_histories);
  connect(task_table_, &Table::opened, this, [this](const QString& key) {
    if (const NodeTask* task = find_task(key)) context_.show_job(task->job_id, task->task);
  });
  connect(task_table_, &Table::menu_wanted, this, [this](QMenu* menu, const QString& key) {
    const NodeTask* const task = find_task(key);
    if (task == nullptr) return;
    menu->addAction("Open the &task", this,
                    [this, job = task->job_id, name = task->task] { context_.show_job(job, name); });
    context_.extend_job_menu(*menu, task->job_id);
  });
}

void ActivityPage::set_node(const QString& id) {
  node_ = id;
  // A device has neither processes nor our tasks, so its traffic and its storage take their place.
  const Node* const node = context_.session().find_node(id);
  const bool device = node != nullptr && node->device && node->monitored;
  lists_->setVisible(!device);
  device_charts_->setVisible(device);
  std::vector<Selection> selections;
  for (const auto& [chart, measure] : std::span(charts_).first(device ? 4 : 2))
    selections.push_back({measure});
  feed_.set_nodes({});
  feed_.set_selections(std::move(selections));
  processes_->leave_past();
  tasks_.restart();
  reset_span();
  feed_.set_nodes(id.isEmpty() ? QStringList() : QStringList{id});
}

void ActivityPage::set_detail(const NodeDetail& detail) {
  processes_->set_present(detail.activity);
  // Only a GPU's row has more than a temperature.
  const bool has_gpus =
      std::ranges::any_of(detail.sensors, [](const Row& row) { return row.cells.size() > 2; });
  for (int column = 2; column < sensor_rows_.columnCount(); ++column)
    sensor_table_->setColumnHidden(column, !has_gpus);
  sensor_rows_.replace(detail.sensors);
  sensor_table_->setVisible(!detail.sensors.empty());
}

void ActivityPage::reset_span() {
  const Node* const node = context_.session().find_node(node_);
  const double now = context_.session().now();
  const double seen = node != nullptr ? node->seen.value_or(now) : now;
  fitted_ = seen > now - last_hours / 4;
  records_start_.reset();
  fitted_ ? timeline_.follow(last_hours, now) : timeline_.show({seen - last_hours, seen + last_hours / 20});
}

// A node that is younger than the span fills the charts with what it has, and the span grows with it.
void ActivityPage::fit_span(const Plot& plot) {
  constexpr double shortest = 120;
  if (!fitted_ || plot.curves.empty() || !feed_.complete()) return;
  if (!records_start_) records_start_ = plot.curves.front().points.front().time;
  const double now = context_.session().now();
  const double length = std::clamp((now - *records_start_) * 1.1, shortest, last_hours);
  if (std::abs(length / timeline_.span().length() - 1) > 0.05) timeline_.follow(length, now);
}

void ActivityPage::showEvent(QShowEvent* /*event*/) {
  timeline_.advance(context_.session().now());
  feed_.set_active(true);
}

void ActivityPage::hideEvent(QHideEvent* /*event*/) {
  feed_.set_active(false);
}

void ActivityPage::show_histories() {
  const std::vector<const NodeHistory*> histories = feed_.histories();
  for (const auto& [chart, measure] : charts_) {
    Plot plot = make_plot(*measure, histories);
    const QString error = histories.empty() ? QString() : histories.front()->error;
    plot.notice = !feed_.complete() ? "Fetching the history…"
                  : error.isEmpty() ? "Nothing was measured in this period."
                                    : "No history: " + error;
    chart->set_plot(std::move(plot));
  }
  for (const auto& [chart, measure] : charts_) fit_span(chart->plot());
  hide_unmeasured_charts(histories.empty() ? QStringList() : histories.front()->known);
}

// A switch may tell of nothing but its ports.
void ActivityPage::hide_unmeasured_charts(const QStringList& known) {
  const auto is_measured = [&known](const auto& each) { return !items_of(*each.second, known).isEmpty(); };
  const bool show_all = device_charts_->isHidden() || std::ranges::none_of(charts_, is_measured);
  for (const auto& each : charts_) each.first->setVisible(show_all || is_measured(each));
  load_charts_->setVisible(show_all || is_measured(charts_[0]) || is_measured(charts_[1]));
}

void ActivityPage::show_tasks() {
  task_rows_.replace(
      node_task_rows(tasks_.value().value_or(std::vector<NodeTask>()), context_.session().now()));
  const int count = task_rows_.rowCount();
  tasks_heading_->setText(count > 0 ? QString("Our tasks (%1)").arg(count) : "Our tasks");
  if (context_.session().access().address.direct())
    return task_table_->show_notice("Only a scheduler knows them.");
  if (!tasks_.value()) return task_table_->show_notice(capitalised(tasks_.error()));
  task_table_->show_notice(count == 0 ? "No task runs here." : "");
}

const NodeTask* ActivityPage::find_task(const QString& key) const {
  if (!tasks_.value()) return nullptr;
  const auto found = std::ranges::find(*tasks_.value(), key, &NodeTask::key);
  return found != tasks_.value()->end() ? &*found : nullptr;
}

}  // namespace blomers::gui
