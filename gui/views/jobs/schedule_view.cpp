// What the Schedule view shows.
#include "gui/views/jobs/schedule_view.hpp"

#include <algorithm>

#include "gui/views/jobs/job_actions.hpp"

namespace blomers::gui {

ScheduleView::ScheduleView(ViewContext& context) : View(context) {
  make_layout();
  connect_selections();
  connect_menus();
  connect(grouping_, &QComboBox::activated, this, [this] {
    has_chosen_grouping_ = true;
    update_plan();
  });
  connect(&timeline_, &Timeline::moved_by_user, this, [this] { fitted_ = false; });
  connect(details_, &QTabWidget::currentChanged, this,
          [this] { gantt_->show_bound(details_->currentWidget() != why_); });
  connect(submit_, &QPushButton::clicked, this, &ScheduleView::submit);
  connect(discard_, &QPushButton::clicked, this, &ScheduleView::discard_preview);
  connect(&session(), &Session::opened, this, [this] {
    restart_preview();
    select_only(nullptr);
  });
  connect(&session(), &Session::plan_changed, this, [this] {
    if (!preview_) update_plan();
  });
  connect(&session(), &Session::search_changed, this, &ScheduleView::update_search);
  connect(&session(), &Session::jobs_changed, this, &ScheduleView::update_jobs);
  connect(&session(), &Session::ticked, this, [this] { gantt_->set_now(session().now()); });
  connect(&session(), &Session::access_changed, this, [this] {
    show_notice();
    if (preview_due_) request_preview();
  });
}

void ScheduleView::make_layout() {
  QPushButton* const write = make_button("&New job…");
  QPushButton* const open = make_button("&Open job file…");
  connect(write, &QPushButton::clicked, this, [this] { context().perform(new_job_action(context())); });
  connect(open, &QPushButton::clicked, this, &ScheduleView::ask_for_job_file);
  job_table_->stretch_column(
      0, columns_titled(job_titles(), {"Priority", "ID", "Time left", "Deadline", "User", "Tasks done"}));
  task_table_->stretch_column(0, columns_titled(block_titles(), {"Cores", "Job", "State"}));
  lists_->setObjectName("plan lists");
  lists_->addTab(job_table_, "Jobs");
  lists_->addTab(task_table_, "Selected tasks");
  lists_->addTab(unplaced_table_, "Cannot start");
  details_->setObjectName("plan details");
  details_->addTab(why_, "Why");
  details_->addTab(make_scrolled(make_column({search_summary_, search_chart_}, search_chart_)),
                   "Planner's figures");
  search_summary_->setObjectName("search summary");
  search_summary_->setIndent(6);
  summary_->setObjectName("plan summary");
  summary_->setMinimumHeight(fontMetrics().lineSpacing() * 2);
  QSplitter* const lower = make_splitter("schedule details", Qt::Horizontal, {{lists_, 57}, {details_, 43}});
  QSplitter* const body = make_splitter("schedule splitter", Qt::Vertical, {{gantt_, 71}, {lower, 29}});
  set_content(
      make_column({make_row({grouping_, summary_, write, open}, summary_), preview_banner_, body}, body));
}

void ScheduleView::connect_selections() {
  connect(gantt_, &GanttChart::chosen, this, [this] {
    select_only(gantt_);
    lists_->setCurrentWidget(gantt_->chosen_block() != nullptr ? task_table_ : job_table_);
  });
  connect(task_table_, &Table::selected, this, &ScheduleView::explain_selection);
  connect(unplaced_table_, &Table::selected, this, [this](const QString& key) {
    if (!key.isEmpty()) select_only(unplaced_table_);
  });
  connect(job_table_, &Table::selected, this,
          [this](const QString& key) { key.isEmpty() ? update_plan() : select_only(job_table_); });
}

void ScheduleView::select_only(const QWidget* kept) {
  if (kept != gantt_) gantt_->choose(nullptr);
  for (Table* table : {job_table_, task_table_, unplaced_table_}) {
    const QSignalBlocker quiet(table);
    if (table != kept) table->clearSelection();
  }
  details_->setCurrentWidget(why_);
  update_plan();
}

bool ScheduleView::ready() const {
  if (session().access().address.direct()) return true;
  return session().plan() && session().jobs() && !awaiting_file_ && !preview_due_;
}

void ScheduleView::reset_zoom() {
  fitted_ = true;
  const GanttLayout* const blocks = gantt_->blocks();
  if (blocks == nullptr) return;
  Span time = blocks->time();
  for (const QueuedJob& job : preview_ ? std::span(preview_->jobs) : std::span<QueuedJob>())
    time.to = std::max(time.to, blocks->time_of(blocks->label_of(job.key())).value_or(time).to);
  fit_to(time);
}

void ScheduleView::fit_to(Span time) {
  const double margin = std::max(time.length(), 10.0) / 30;
  timeline_.show({time.from - margin, time.to + margin});
}

void ScheduleView::showEvent(QShowEvent* /*event*/) {
  session().follow_schedule(true);
}

void ScheduleView::hideEvent(QHideEvent* /*event*/) {
  session().follow_schedule(false);
}

void ScheduleView::update_plan() {
  const SharedPlan plan = preview_ ? preview_->plan : session().plan();
  if (plan && !has_chosen_grouping_) grouping_->setCurrentIndex(static_cast<int>(usual_grouping(*plan)));
  QStringList highlighted;
  if (preview_) {
    const model::JobLabels labels = model::labels_of(*plan);
    for (const QueuedJob& job : preview_->jobs) highlighted << to_qt(labels.of(job.key()));
  } else if (const QueuedJob* job = session().find_job(job_table_->selected_key().toLongLong());
             job != nullptr && gantt_->blocks() != nullptr) {
    highlighted << gantt_->blocks()->label_of(job->key());
  }
  gantt_->set_now(session().now());
  gantt_->set_plan(plan, preview_ ? nullptr : session().past(),
                   static_cast<Grouping>(grouping_->currentIndex()), highlighted);
  if (fitted_) reset_zoom();
  summary_->setText(plan ? summarise(*plan, session().now()) : QString());
  search_summary_->setText(plan ? describe_search(*plan) : QString());
  const GanttChart::Block* const block = gantt_->chosen_block();
  tasks_.replace(block != nullptr ? block_rows(*gantt_->blocks(), *block, session().now())
                                  : std::vector<Row>());
  task_table_->show_notice(block == nullptr         ? "Click a block in the chart to list its tasks."
                           : tasks_.rowCount() == 0 ? "These tasks are not planned one by one yet."
                                                    : "");
  unplaced_.replace(plan ? unplaced_rows(*plan) : std::vector<Row>());
  const int unplaced = unplaced_.rowCount();
  lists_->setTabText(lists_->indexOf(unplaced_table_),
                     unplaced == 0 ? "Cannot start" : QString("✕ Cannot start (%1)").arg(unplaced));
  unplaced_table_->show_notice(unplaced == 0 ? "Every task has a place in the plan." : "");
  explain_selection();
  show_notice();
}

void ScheduleView::update_search() {
  const Search& search = session().search();
  search_chart_->set_plot(search_plot(search));
  if (search.steps.empty()) return;
  const double start = search.steps.front().time;
  search_timeline_.show({start, start + (search.steps.back().time - start) * 1.15});
}

void ScheduleView::update_jobs() {
  std::vector<QueuedJob> jobs =
      preview_ ? preview_->jobs : session().jobs().value_or(std::vector<QueuedJob>());
  std::erase_if(jobs, [](const QueuedJob& job) { return !job.active(); });
  jobs_.replace(job_rows(jobs, session().now()));
  job_table_->show_notice(jobs.empty() ? "No job is queued. The Jobs view has those that have finished."
                                       : "");
}

void ScheduleView::show_notice() {
  const GanttLayout* const blocks = gantt_->blocks();
  if (session().access().address.direct()) {
    notice_->show_text(
        "Agents plan no work, so there is no schedule here.\n\nFile > Connect opens a scheduler.");
  } else if (blocks == nullptr) {
    notice_->show_text(why_waiting());
  } else if (!blocks->empty()) {
    notice_->show_text({});
  } else if (blocks->plan().unplaced.empty()) {
    notice_->show_text("No work is planned.\n\nWrite a new job, or open a job file.");
  } else {
    notice_->show_text("No task can start. The list \"Cannot start\", below, says why and what would help.");
  }
}

std::optional<QueuedJob> ScheduleView::selected_job() const {
  for (const Table* table : {task_table_, job_table_, unplaced_table_}) {
    if (const QString key = table->selected_key(); !key.isEmpty())
      return preview_ && table == job_table_ ? std::nullopt : job_with(key.section('\n', 0, 0).toLongLong());
  }
  const GanttChart::Block* const block = gantt_->chosen_block();
  return block != nullptr && block->one_job ? job_with(gantt_->blocks()->job_of(*block).id) : std::nullopt;
}

void ScheduleView::explain_selection() {
  const auto row = std::ranges::find(unplaced_.rows(), unplaced_table_->selected_key(), &Row::key);
  if (row != unplaced_.rows().end()) {
    const qint64 id = preview_ ? 0 : row->key.section('\n', 0, 0).toLongLong();
    const QString known =
        row->cells[1].text + " of " + row->cells[0].text + " cannot start.\n" + row->cells.back().hint;
    return why_->explain(id != 0 ? QString() : known, id, row->cells[1].text);
  }
  const GanttChart::Block* const block = gantt_->chosen_block();
  const std::optional<QueuedJob> job = selected_job();
  // The scheduler explains the plan in force, which holds neither a preview nor the past.
  if (block == nullptr)
    return preview_ ? why_->explain(explain_preview()) : why_->explain({}, job ? job->id : 0);
  const GanttLayout::Bar& first = block->first();
  const QString listed = task_table_->selected_key().section('\n', 1);
  const bool is_planned = !preview_ && job && first.state >= GanttLayout::State::running;
  why_->explain(describe(*gantt_->blocks(), *block, session().now()), is_planned ? job->id : 0,
                !listed.isEmpty()       ? listed
                : first.task != nullptr ? to_qt(first.name)
                                        : QString());
}

QString ScheduleView::explain_preview() const {
  constexpr qsizetype most_jobs = 20;
  const QString selected = job_table_->selected_key();
  QStringList paragraphs;
  for (const QueuedJob& job : preview_->jobs) {
    if (paragraphs.size() < most_jobs && (selected.isEmpty() || selected == job.name))
      paragraphs << job.name + '\n' + describe_preview(*preview_->plan, job, session().now());
  }
  return paragraphs.join("\n\n");
}

}  // namespace blomers::gui
