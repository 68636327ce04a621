// What the Schedule view shows. What changes the queue is in schedule_actions.cpp.
#include "gui/views/jobs/schedule_view.hpp"

namespace blomers::gui {

ScheduleView::ScheduleView(ViewContext& context) : View(context) {
  make_layout();
  connect(grouping_, &QComboBox::currentIndexChanged, this, &ScheduleView::update_plan);
  connect(&timeline_, &Timeline::moved_by_user, this, [this] { fitted_ = false; });
  connect(gantt_, &GanttChart::chosen, this, [this] {
    const GanttChart::Bar* const bar = gantt_->chosen_bar();
    job_table_->clearSelection();
    unplaced_table_->clearSelection();
    details_->setCurrentWidget(bar == nullptr          ? static_cast<QWidget*>(search_chart_)
                               : bar->ended != nullptr ? tasks_.output()
                                                       : why_);
    explain_chosen_task();
  });
  connect(tasks_.table(), &Table::selected, this, [this](const QString& task) {
    if (task.isEmpty()) return;
    details_->setCurrentWidget(tasks_.output());
    if (gantt_->bars() != nullptr)
      gantt_->choose(gantt_->bars()->find(gantt_->bars()->label_of(tasks_.job()), task.toStdString()));
  });
  for (QTabWidget* pages : {lists_, details_})
    connect(pages, &QTabWidget::currentChanged, &tasks_, &TaskPages::fetch);
  connect(job_table_, &Table::activated, this, [this] { lists_->setCurrentWidget(tasks_.table()); });
  connect(job_table_, &Table::selected, this, &ScheduleView::explain_selected_job);
  connect(unplaced_table_, &Table::selected, this, &ScheduleView::explain_unplaced_task);
  connect(submit_, &QPushButton::clicked, this, &ScheduleView::submit);
  connect(discard_, &QPushButton::clicked, this, &ScheduleView::discard_preview);
  connect(cancel_, &QPushButton::clicked, this, [this] { change_selected_job("cancel"); });
  connect(&session(), &Session::opened, this, [this] {
    restart_preview();
    explain({}, {}, {});
  });
  connect(&session(), &Session::plan_changed, this, [this] {
    if (!preview_) update_plan();
  });
  connect(&session(), &Session::search_changed, this, &ScheduleView::update_search);
  connect(&session(), &Session::jobs_changed, this, &ScheduleView::update_jobs);
  connect(&session(), &Session::ticked, this, [this] { gantt_->set_now(this->session().now()); });
  connect(&session(), &Session::access_changed, this, [this] {
    show_notice();
    if (preview_due_) request_preview();
  });
}

void ScheduleView::make_layout() {
  QPushButton* const open = make_button("&Open job file…");
  connect(open, &QPushButton::clicked, this, &ScheduleView::ask_for_job_file);
  lists_->addTab(job_table_, "Jobs");
  lists_->addTab(tasks_.table(), "Tasks");
  lists_->addTab(unplaced_table_, "Unplaced");
  details_->addTab(search_chart_, "Search");
  details_->addTab(why_, "Why");
  details_->addTab(tasks_.output(), "Output");
  summary_->setObjectName("plan summary");
  summary_->setMinimumHeight(fontMetrics().lineSpacing() * 2);
  why_->setPlaceholderText("Click a task or a job to see why it is where it is.");
  cancel_->setEnabled(false);
  QSplitter* const lower = make_splitter("schedule details", Qt::Horizontal, {{lists_, 57}, {details_, 43}});
  QSplitter* const body = make_splitter("schedule splitter", Qt::Vertical, {{gantt_, 68}, {lower, 32}});
  set_content(
      make_column({make_row({grouping_, summary_, open, cancel_}, summary_), preview_banner_, body}, body));
}

bool ScheduleView::ready() const {
  if (session().access().address.direct()) return true;
  return session().plan() && session().jobs() && !awaiting_file_ && !preview_due_;
}

void ScheduleView::reset_zoom() {
  fitted_ = true;
  if (gantt_->bars() != nullptr) fit_to(gantt_->bars()->time());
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
  gantt_->set_now(session().now());
  gantt_->set_plan(plan, preview_ ? nullptr : session().past(),
                   grouping_->currentIndex() == 0 ? Grouping::by_node : Grouping::by_job);
  if (fitted_) reset_zoom();
  summary_->setText(plan ? summarise(*plan, session().now()) : QString());
  unplaced_.replace(plan ? unplaced_rows(*plan) : std::vector<Row>());
  const bool all_placed = unplaced_.rowCount() == 0;
  lists_->setTabText(lists_->indexOf(unplaced_table_),
                     all_placed ? "Unplaced" : QString("Unplaced (%1)").arg(plan->unplaced.size()));
  unplaced_table_->show_notice(all_placed ? "No task is unplaced." : "");
  if (gantt_->chosen_bar() != nullptr) explain_chosen_task();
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
  jobs_.replace(session().jobs() ? job_rows(*session().jobs(), session().now()) : std::vector<Row>());
  job_table_->show_notice(jobs_.rowCount() == 0 ? "No jobs have been submitted." : "");
  cancel_->setEnabled(selected_job() != nullptr && selected_job()->active());
}

void ScheduleView::show_notice() {
  const GanttLayout* const bars = gantt_->bars();
  if (session().access().address.direct()) {
    notice_->show_text(
        "Agents plan no work, so there is no schedule here.\n\nFile > Connect opens a scheduler.");
  } else if (bars == nullptr) {
    notice_->show_text(why_waiting());
  } else if (!bars->empty()) {
    notice_->show_text({});
  } else if (bars->plan().unplaced.empty()) {
    notice_->show_text("No work is planned.\n\nOpen a job file to preview its plan and submit it.");
  } else {
    notice_->show_text("No task can be placed. The list Unplaced, below, says why and what would help.");
  }
}

const QueuedJob* ScheduleView::selected_job() const {
  if (!session().jobs()) return nullptr;
  const qint64 listed = job_table_->selected_key().toLongLong();
  const GanttChart::Bar* const bar = gantt_->chosen_bar();
  const auto found = std::ranges::find_if(*session().jobs(), [&](const QueuedJob& job) {
    if (listed != 0 || bar == nullptr) return job.id == listed;
    if (bar->task->job_id != 0) return job.id == bar->task->job_id;
    // An older scheduler's plan has no IDs, and no namesakes.
    return !preview_ && job.active() && job.name == to_qt(bar->task->job);
  });
  return found != session().jobs()->end() ? &*found : nullptr;
}

void ScheduleView::explain_chosen_task() {
  const GanttChart::Bar* const bar = gantt_->chosen_bar();
  const QueuedJob* const job = selected_job();
  cancel_->setEnabled(job != nullptr && job->active());
  tasks_.follow(job, bar != nullptr ? to_qt(bar->task->task) : QString());
  if (bar == nullptr) return explain({}, {}, {});
  // The scheduler explains the plan in force, which holds neither a preview nor the past.
  explain(describe(*gantt_->bars(), *bar, session().now()), preview_ || bar->ended != nullptr ? nullptr : job,
          to_qt(bar->task->task));
}

void ScheduleView::explain_selected_job(const QString& key) {
  if (!key.isEmpty()) gantt_->choose(nullptr);
  const QueuedJob* const job = key.isEmpty() ? nullptr : selected_job();
  const GanttLayout* const bars = preview_ ? nullptr : gantt_->bars();
  const QString label = job != nullptr && bars != nullptr ? bars->label_of(job->key()) : QString();
  const std::optional<Span> time = label.isEmpty() ? std::nullopt : bars->time_of(label);
  cancel_->setEnabled(job != nullptr && job->active());
  if (!preview_) gantt_->highlight(time ? QStringList{label} : QStringList());
  if (job == nullptr) return;
  if (time && time->to < timeline_.span().from) {
    fitted_ = false;
    fit_to(*time);
  }
  tasks_.follow(job, {});
  details_->setCurrentWidget(why_);
  explain(job->name + ": " + job->state, job->active() || job->state == "failed" ? job : nullptr, {});
}

void ScheduleView::explain_unplaced_task(const QString& key) {
  const auto row = std::ranges::find(unplaced_.rows(), key, &Row::key);
  if (row == unplaced_.rows().end()) return;
  gantt_->choose(nullptr);
  details_->setCurrentWidget(why_);
  explain(QString("%1 of %2 is unplaced.\n%3")
              .arg(row->cells[1].text, row->cells[0].text, row->cells.back().hint),
          {}, {});
}

void ScheduleView::explain(const QString& known, const QueuedJob* job, const QString& task) {
  const int request = ++requests_;
  if (job == nullptr || !why_->toPlainText().startsWith(known)) set_text(*why_, known);
  if (job == nullptr) return;
  session().explain(job->id, task, [this, request, known](const Result<QString>& result) {
    if (request == requests_)
      set_text(*why_,
               known + "\n\n" + result.value.value_or("The scheduler gave no reasons: " + result.error));
  });
}

}  // namespace blomers::gui
