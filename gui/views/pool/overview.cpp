#include "gui/views/pool/overview.hpp"

#include "gui/requests/history_requests.hpp"
#include "gui/views/pool/node_actions.hpp"

namespace blomers::gui {
namespace {

QWidget* titled(const QString& title, QWidget* summary, QWidget* content) {
  QWidget* const box = make_column({make_row({make_heading(title), summary}, summary), content}, content);
  box->layout()->setSpacing(3);
  return box;
}

template <class Value>
const Value& or_empty(const std::optional<Value>& value) {
  static const Value empty;
  return value ? *value : empty;
}

}  // namespace

Overview::Overview(ViewContext& context)
    : View(context),
      use_(
          session(), *this, [this](auto reply) { fetch_pool_use(session(), use_span(), std::move(reply)); },
          [this] { show_use(); }) {
  for (const auto& [title, hours] : {std::pair("Last hour", 1),
                                     {"Last 6 hours", 6},
                                     {"Last day", 24},
                                     {"Last week", 168},
                                     {"Last month", 744}})
    length_->addItem(title, hours * 3600);
  length_->setCurrentIndex(1);
  make_layout();
  link_details();
  redraw_.setSingleShot(true);
  redraw_.setInterval(20);
  connect(&redraw_, &QTimer::timeout, this, &Overview::show_all);
  for (const auto change : {&Session::nodes_changed, &Session::alerts_changed, &Session::jobs_changed,
                            &Session::service_changed, &Session::access_changed}) {
    connect(&session(), change, this, [this] {
      if (isVisible()) redraw_.start();
    });
  }
  connect(length_, &QComboBox::activated, &use_, &Poller<PoolUse>::restart);
}

void Overview::make_layout() {
  problem_table_->stretch_column(2, columns_titled(problem_titles(), {"For"}));
  job_table_->stretch_column(0, columns_titled(work_titles(), {"Done"}));
  user_table_->stretch_column(0, columns_titled(user_work_titles(), {"Last end"}));
  for (Table* table : {problem_table_, job_table_, user_table_}) table->open_on_click();
  map_->setCursor(Qt::PointingHandCursor);
  QWidget* const cards = make_row({charts_[0], charts_[1], charts_[2], charts_[3]}, nullptr);
  cards->setObjectName("pool use");
  use_notice_ = new Notice(cards);
  auto* const space = new QWidget;
  QWidget* const use = titled("Use", make_row({space, length_}, space), cards);
  use->setMaximumHeight(fontMetrics().height() * 18);
  QSplitter* const state = make_splitter("overview state", Qt::Horizontal,
                                         {{titled("Needs attention", problem_summary_, problem_table_), 55},
                                          {titled("Nodes", node_summary_, make_scrolled(map_)), 45}});
  QSplitter* const work = make_splitter("overview work", Qt::Horizontal,
                                        {{titled("Jobs", work_summary_, job_table_), 64},
                                         {titled("Tasks by user", user_summary_, user_table_), 36}});
  QSplitter* const body = make_splitter("overview", Qt::Vertical, {{state, 36}, {use, 33}, {work, 31}});
  QWidget* const content = make_column({body}, body);
  content->setObjectName("overview page");
  notice_ = new Notice(content);
  set_content(content);
}

void Overview::link_details() {
  ViewContext* const links = &context();
  connect(problem_table_, &Table::opened, this, [this](const QString& key) {
    if (const Problem* problem = find_problem(key)) open_problem(*problem);
  });
  connect(problem_table_, &Table::menu_wanted, this, &Overview::add_problem_menu);
  connect(map_, &HeatMap::chosen, map_, &HeatMap::select);
  for (const auto opening : {&HeatMap::clicked, &HeatMap::activated})
    connect(map_, opening, links, &ViewContext::show_node);
  connect(map_, &HeatMap::menu_wanted, this,
          [this](QMenu* menu, QPoint point) { add_node_menu(*menu, context(), map_->node_at(point)); });
  for (int index = 0; UseChart * chart : charts_) {
    const auto open = [this, index] { Q_EMIT gauge_wanted(index); };
    connect(chart, &UseChart::activated, this, open);
    connect(chart, &UseChart::menu_wanted, this, [this, open](QMenu* menu) {
      menu->addAction("Show it by &node", this, open);
      menu->addAction("Show use by &user", this, [this] { context().show_view("usage"); });
    });
    ++index;
  }
  connect(job_table_, &Table::opened, this,
          [links](const QString& key) { links->show_job(key.toLongLong()); });
  connect(job_table_, &Table::menu_wanted, this,
          [links](QMenu* menu, const QString& key) { links->extend_job_menu(*menu, key.toLongLong()); });
  connect(user_table_, &Table::opened, links, &ViewContext::show_jobs);
  connect(user_table_, &Table::menu_wanted, this, [links](QMenu* menu, const QString& user) {
    menu->addAction("Show this user's &jobs", links, [links, user] { links->show_jobs(user); });
    menu->addAction("Show use by &user", links, [links] { links->show_view("usage"); });
  });
}

bool Overview::ready() const {
  if (!session().nodes() || redraw_.isActive()) return false;
  return session().access().address.direct() ||
         (session().jobs() && use_.answered() && (session().alerts() || !session().alerts_fault().isEmpty()));
}

void Overview::showEvent(QShowEvent* /*event*/) {
  session().follow_jobs(true);
  show_all();
}

void Overview::hideEvent(QHideEvent* /*event*/) {
  session().follow_jobs(false);
}

void Overview::show_all() {
  const std::vector<Node>& nodes = or_empty(session().nodes());
  const bool has_work = session().jobs() && std::ranges::any_of(*session().jobs(), &QueuedJob::active);
  notice_->show_text(has_work ? QString() : why_no_nodes());
  node_summary_->show_text(summarise_health(nodes));
  map_->set_nodes(sorted_by_name(nodes));
  show_problems();
  show_work();
}

void Overview::show_problems() {
  problems_ = problems_of(session().service(), or_empty(session().alerts()).alerts,
                          or_empty(session().nodes()), or_empty(session().jobs()));
  problem_rows_.replace(problem_rows(problems_, session().now()));
  const auto& alerts = or_empty(session().alerts()).alerts;
  const auto silenced =
      std::ranges::count_if(alerts, [](const Alert& alert) { return alert.silenced && !alert.ended; });
  QStringList counts;
  if (!problems_.empty()) counts << counted(std::ssize(problems_), "problem");
  if (silenced > 0) counts << counted(silenced, "silenced alert");
  problem_summary_->show_text(counts.join(", "));
  const QString fault = session().access().online() ? session().alerts_fault() : "there is no connection";
  problem_table_->show_notice(!problems_.empty() ? ""
                              : fault.isEmpty()  ? "✓ Nothing needs attention."
                                                 : "Alerts are not known: " + fault);
}

void Overview::show_work() {
  const std::vector<QueuedJob>& jobs = or_empty(session().jobs());
  job_rows_.replace(work_rows(jobs, session().now()));
  user_rows_.replace(user_work_rows(jobs, session().now()));
  const auto listed = std::ranges::count_if(jobs, &QueuedJob::active);
  const QString scope = listed > 0 && listed < session().unfinished_jobs()
                            ? QString("Of the first %1 of %2: ").arg(listed).arg(session().unfinished_jobs())
                            : "";
  work_summary_->show_text(scope + summarise_work(jobs, session().now()));
  user_summary_->show_text(scope.isEmpty() ? QString() : QString("In the first %1 jobs").arg(listed));
  const QString missing = why_no_list("the jobs", session().jobs().has_value(), {});
  const bool idle = job_rows_.rowCount() == 0;
  job_table_->show_notice(missing.isEmpty() && idle ? "No job runs or waits." : missing);
  user_table_->show_notice(!idle ? "" : missing.isEmpty() ? "Nobody has work here." : "Not known.");
}

// A pool that is younger than the span fills the charts with what it has.
Span Overview::use_span() const {
  constexpr double shortest = 120;
  const double now = session().now();
  return {std::clamp(records_start_, now - length_->currentData().toDouble(), now - shortest), now};
}

void Overview::show_use() {
  use_notice_->show_text(why_no_list("the pool's use", use_.value().has_value(), use_.error()));
  if (!use_.value()) {
    records_start_ = 0;
    return;
  }
  const std::vector<ResourceUse::Sample>& past = use_.value()->front().past;
  if (!past.empty()) records_start_ = past.front().time.from;
  for (std::size_t index = 0; index < charts_.size(); ++index)
    charts_.at(index)->set_use(use_.value()->at(index), use_span());
  charts_.back()->setVisible(total_of(use_.value()->back().now) > 0);
}

const Problem* Overview::find_problem(const QString& key) const {
  const auto found = std::ranges::find(problems_, key, &Problem::key);
  return found != problems_.end() ? &*found : nullptr;
}

void Overview::open_problem(const Problem& problem) {
  if (problem.job != 0) return context().show_job(problem.job);
  problem.node.isEmpty() ? context().show_view("alerts") : context().show_node(QString(problem.node));
}

void Overview::add_problem_menu(QMenu* menu, const QString& key) {
  const Problem* const problem = find_problem(key);
  if (problem == nullptr) return;
  if (problem->alert != 0) {
    Q_EMIT alert_menu_wanted(menu, problem->alert);
  } else if (problem->job != 0) {
    context().extend_job_menu(*menu, problem->job);
  } else {
    add_node_menu(*menu, context(), problem->node);
  }
}

}  // namespace blomers::gui
