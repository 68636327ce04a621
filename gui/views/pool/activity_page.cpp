#include "gui/views/pool/activity_page.hpp"

#include "gui/requests/node_requests.hpp"

namespace blomers::gui {

ActivityPage::ActivityPage(ViewContext& context)
    : context_(context),
      tasks_(
          context.session(), *this,
          [this](auto reply) { fetch_node_tasks(context_.session(), node_, std::move(reply)); },
          [this] { show_tasks(); }) {
  std::vector<Selection> selections;
  for (const QString title : {"CPU used", "Memory used"}) {
    auto* const chart = new TimeChart("node " + title, timeline_, TimeChart::Legend::in_title);
    charts_.emplace_back(chart, &measure_titled(title));
    selections.push_back({charts_.back().second});
    connect(chart, &TimeChart::peak_clicked, processes_, &ProcessPanel::show_past);
    connect(processes_, &ProcessPanel::time_changed, chart, &TimeChart::set_picked);
  }
  feed_.set_selections(std::move(selections));
  task_table_->stretch_column(0);
  sensor_table_->stretch_column(0);
  QWidget* const tasks = make_column({tasks_heading_, task_table_}, task_table_);
  QSplitter* const lists =
      make_splitter("activity lists", Qt::Horizontal,
                    {{processes_, 47},
                     {make_splitter("activity side", Qt::Vertical, {{tasks, 55}, {sensor_table_, 45}}), 53}});
  auto* const layout = new QVBoxLayout(this);
  layout->setContentsMargins(6, 6, 6, 6);
  layout->addWidget(
      make_splitter("activity splitter", Qt::Vertical,
                    {{make_row({charts_[0].first, charts_[1].first}, nullptr), 33}, {lists, 67}}));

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
  processes_->leave_past();
  tasks_.restart();
  reset_span();
  feed_.set_nodes(id.isEmpty() ? QStringList() : QStringList{id});
}

void ActivityPage::set_detail(const NodeDetail& detail) {
  processes_->set_present(detail.activity);
  sensor_rows_.replace(detail.sensors);
  sensor_table_->setVisible(!detail.sensors.empty());
}

void ActivityPage::reset_span() {
  constexpr double length = 6 * 3600;
  constexpr double shortest = 300;
  const Node* const node = context_.session().find_node(node_);
  const bool long_gone = node != nullptr && node->seen && *node->seen < context_.session().now() - length / 4;
  if (long_gone) return timeline_.show({*node->seen - length, *node->seen + length / 20});
  feed_.show_recorded({shortest, length});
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
