#include "gui/views/jobs/job_page.hpp"

#include <algorithm>
#include <utility>

#include "gui/requests/job_queries.hpp"

namespace blomers::gui {
namespace {

/// All that shows that a job's tasks have changed.
auto task_counts(const QueuedJob& job) {
  return std::tie(job.state, job.tasks, job.running, job.done, job.failed, job.skipped);
}

/// The file to which the task's output goes instead of the spool; mostly there is none.
QString own_output_file(const model::Job* definition, const QString& copy) {
  if (definition == nullptr) return {};
  const std::string name = copy.toStdString();
  const auto task = std::ranges::find(definition->tasks, model::base_name(name), &model::Task::name);
  if (task == definition->tasks.end() || task->execution.output.empty()) return {};
  return to_qt(task->execution.output + ", from the folder " + definition->directory);
}

}  // namespace

JobPage::JobPage(ViewContext& context)
    : context_(context),
      polled_(
          context.session(), *this,
          [this](const Callback<JobProgress>& reply) {
            fetch_progress(context_.session(), wanted_job_, reply);
          },
          [this] { receive(); }) {
  make_layout();
  Session& session = context.session();
  connect(&session, &Session::opened, this, [this] {
    Q_EMIT closed();
    open({}, {});
  });
  // An action may have changed what no count shows.
  connect(&context, &ViewContext::reported, this, [this] {
    definition_due_ = true;
    tasks_due_ = {};
  });
  connect(task_table_, &Table::selected, this, &JobPage::show_output);
  connect(task_table_, &Table::pressed, this, [this] { has_chosen_ = true; });
  connect(task_table_, &Table::menu_wanted, this,
          [this](QMenu* menu, const QString& task) { add_task_menu(*menu, task); });
  connect(use_table_, &Table::menu_wanted, this, [this](QMenu* menu, const QString& task) {
    if (job() != nullptr && job()->state != "done")
      context_.add_to(*menu, job_action(context_, JobChange::modify, *job(), {task}));
  });
  connect(chart_, &Chart::menu_wanted, this, [this](QMenu* menu) {
    if (job() != nullptr) add_job_actions(context_, *menu, *job());
  });
  connect(task_search_, &QLineEdit::textChanged, this, [this](const QString& text) {
    task_table_->search(text.trimmed());
    tabs_->setCurrentWidget(split_);
    if (started_ && !started_->complete) tasks_due_ = {};
  });
}

void JobPage::make_layout() {
  constexpr int most_actions = 6;
  QPushButton* const back = make_button("‹ All &jobs");
  back->setObjectName("All jobs");
  connect(back, &QPushButton::clicked, this, &JobPage::closed);
  QFont bold = font();
  bold.setBold(true);
  title_->setFont(bold);
  title_->setObjectName("job title");
  title_->setWordWrap(false);
  title_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  summary_->setObjectName("job summary");
  QWidget* const heading = make_row({back, title_}, title_);
  for (std::size_t index = 0; index < most_actions; ++index) {
    heading->layout()->addWidget(buttons_.emplace_back(new QPushButton));
    connect(buttons_.back(), &QPushButton::clicked, this,
            [this, index] { context_.perform(Action(actions_.at(index))); });
  }
  tabs_->setObjectName("job tabs");
  tabs_->addTab(split_, "Tasks");
  tabs_->addTab(use_table_, "Asked and used");
  tabs_->addTab(why_, "Why");
  tabs_->addTab(definition_text_, "Definition");
  tabs_->setCornerWidget(task_search_);
  QWidget* const body = make_column({trouble_, summary_, chart_, tabs_}, tabs_);
  body->setObjectName("job");
  notice_ = new Notice(body);
  fill_with(*this, make_column({heading, body}, body));
}

void JobPage::resizeEvent(QResizeEvent* /*event*/) {
  split_->setOrientation(width() > fontMetrics().height() * 90 ? Qt::Horizontal : Qt::Vertical);
}

void JobPage::open(const QString& job, const QString& task) {
  ++openings_;
  wanted_job_ = job;
  wanted_task_ = task;
  has_chosen_ = !task.isEmpty();
  progress_.reset();
  definition_.reset();
  started_.reset();
  awaiting_tasks_ = false;
  definition_due_ = true;
  task_search_->clear();
  tabs_->setCurrentWidget(split_);
  definition_text_->clear();
  why_->explain({});
  notice_->show_text("Fetching the job…");
  show_progress();
  show_tasks();
  polled_.restart();
}

bool JobPage::ready() const {
  if (!progress_) return polled_.answered();
  return started_ && !awaiting_tasks_ && output_->ready() && why_->ready();
}

void JobPage::receive() {
  if (!polled_.value()) {
    if (polled_.answered()) notice_->show_text("The job cannot be shown: " + polled_.error());
    return;
  }
  JobProgress progress = *polled_.value();
  const QueuedJob& now = progress.job;
  if (!progress_ || task_counts(now) != task_counts(progress_->job)) tasks_due_ = {};
  definition_due_ |= progress_ && now.tasks != progress_->job.tasks;
  if (!progress_ && !has_chosen_ && now.active() && now.running + now.done + now.failed == 0 &&
      now.unplaced > 0)
    tabs_->setCurrentWidget(why_);
  if (progress_ && now.state != progress_->job.state) why_->explain({});
  wanted_job_ = QString::number(now.id);
  why_->explain({}, now.id);
  progress_ = std::move(progress);
  notice_->show_text({});
  show_progress();
  show_tasks();
  fetch_details();
}

void JobPage::fetch_details() {
  using namespace std::chrono_literals;
  Session& session = context_.session();
  if (std::exchange(definition_due_, false)) {
    fetch_definition(session, job()->id, [this, opening = openings_](const Result<SharedDefinition>& result) {
      if (opening != openings_) return;
      definition_ = result.value.value_or(nullptr);
      set_text(*definition_text_,
               definition_ ? describe_definition(*definition_) : capitalised(result.error));
      show_tasks();
    });
  }
  if (!tasks_due_.hasExpired() || std::exchange(awaiting_tasks_, true)) return;
  // The use of running tasks changes with no count, and so does an attempt that is made again.
  tasks_due_ = job()->active() ? QDeadlineTimer(job()->tasks > 50 ? 10s : 1s)
                               : QDeadlineTimer(QDeadlineTimer::Forever);
  const QString wanted = !task_search_->text().isEmpty() ? task_search_->text().trimmed()
                         : !wanted_task_.isEmpty()       ? wanted_task_
                                                         : task_table_->selected_key();
  fetch_tasks(session, *job(), wanted, [this, opening = openings_](const Result<JobTasks>& result) {
    if (opening != openings_) return;
    awaiting_tasks_ = false;
    started_ = result.value.value_or(started_.value_or(JobTasks{.complete = false}));
    show_tasks();
    if (result.value) return;
    tasks_due_ = QDeadlineTimer(10s);
    task_table_->show_notice("The tasks cannot be fetched: " + result.error);
  });
}

void JobPage::show_progress() {
  const double now = context_.session().now();
  chart_->set_progress(progress_, now);
  show_actions();
  if (!progress_) return title_->clear();
  title_->setText(
      QString("%1   %2   (job %3 of %4)")
          .arg(job()->name, job_state_cell(*job()).text, QString::number(job()->id), job()->user));
  title_->setToolTip(plain_tooltip(title_->text()));
  summary_->setText(
      (describe_progress(*progress_, now) + '\n' + describe_promise(*progress_, now)).trimmed());
}

void JobPage::show_actions() {
  static const QMap<JobChange, QString> titles{
      {JobChange::hold, "Hold"},      {JobChange::release, "Release"}, {JobChange::retry, "Retry"},
      {JobChange::cancel, "Cancel…"}, {JobChange::modify, "Modify…"},  {JobChange::dispatch, "Run it"}};
  const std::vector<JobChange> changes = job() != nullptr ? changes_for(*job()) : std::vector<JobChange>();
  actions_.clear();
  for (std::size_t index = 0; index < buttons_.size(); ++index) {
    QPushButton& button = *buttons_[index];
    button.setVisible(index < changes.size());
    if (index >= changes.size()) continue;
    actions_.push_back(job_action(context_, changes[index], *job()));
    button.setText(titles.value(changes[index]));
    button.setObjectName(button.text().remove("…"));
    button.setToolTip(QString(actions_.back().title).remove('&').remove("…"));
  }
}

void JobPage::show_tasks() {
  const QString wanted = task_search_->text().isEmpty() ? wanted_task_ : task_search_->text().trimmed();
  tasks_ = started_ ? list_tasks(*job(), definition_.get(), *started_, wanted) : std::vector<TaskRun>();
  std::vector<Row> rows;
  rows.reserve(tasks_.size());
  for (const TaskRun& run : tasks_) rows.push_back(task_row(run, context_.session().now()));
  task_rows_.replace(std::move(rows));
  task_table_->show_notice(!started_ ? "Fetching the tasks…" : tasks_.empty() ? "No task has started." : "");
  const bool is_part = started_ && !started_->complete;
  tabs_->setTabText(0, is_part ? "Latest tasks" : "Tasks");
  task_search_->setToolTip(is_part ? "Any task is found by its full name, such as render[3]" : "");
  use_rows_.replace(definition_ ? use_rows(*definition_, tasks_) : std::vector<Row>());
  use_table_->show_notice(use_rows_.rowCount() == 0 ? "No command of this job has ended yet." : "");
  choose_first_task();
  show_output();
  show_trouble();
}

void JobPage::choose_first_task() {
  if (find_task(wanted_task_) != nullptr) {
    task_table_->select_key(wanted_task_);
    if (find_task(wanted_task_)->attempts > 0) wanted_task_.clear();
  }
  if (has_chosen_ || tasks_.empty() || tasks_.front().attempts == 0) return;
  const TaskRun* const selected = find_task(task_table_->selected_key());
  if (selected == nullptr || (tasks_.front().state == "failed" && selected->state != "failed"))
    task_table_->select_key(tasks_.front().task);
}

void JobPage::show_output() {
  const TaskRun* const run = find_task(task_table_->selected_key());
  if (run != nullptr && run->task != wanted_task_) wanted_task_.clear();
  run != nullptr ? output_->follow(*run, own_output_file(definition_.get(), run->task)) : output_->follow({});
}

void JobPage::show_trouble() {
  if (!tasks_.empty() && tasks_.front().state == "failed") {
    const TaskRun& run = tasks_.front();
    const QString others =
        job()->failed > 1 ? ", and " + counted(job()->failed - 1, "other task") + " failed too" : "";
    return trouble_->show_text(
        QString("%1 on %2 %3%4.").arg(run.task, run.nodes.join(", "), run.outcome.left(200), others),
        Tone::bad);
  }
  if (job() != nullptr && job()->active() && job()->unplaced > 0)
    return trouble_->show_text(
        "No node can take " + counted(job()->unplaced, "task") + ". The tab \"Why\" says what would help.",
        Tone::bad);
  const bool lacks_dispatcher = job() != nullptr && job()->active() && !job()->has_dispatcher;
  trouble_->show_text(lacks_dispatcher ? "It has no dispatcher, so none of its tasks starts. " + job()->user +
                                             " can start one with \"Run it\", or with \"blomers dispatch\"."
                                       : QString());
}

void JobPage::add_task_menu(QMenu& menu, const QString& task) {
  const TaskRun* const run = find_task(task);
  if (run == nullptr) return;
  has_chosen_ = true;
  add_task_actions(context_, menu, *job(), {task}, run->state);
  if (!run->nodes.isEmpty())
    menu.addAction("Open its &node", this, [this, node = run->nodes.front()] { context_.show_node(node); });
}

const TaskRun* JobPage::find_task(const QString& task) const {
  const auto found = std::ranges::find(tasks_, task, &TaskRun::task);
  return found != tasks_.end() ? &*found : nullptr;
}

}  // namespace blomers::gui
