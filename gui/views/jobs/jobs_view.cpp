#include "gui/views/jobs/jobs_view.hpp"

#include <algorithm>
#include <utility>

namespace blomers::gui {

JobsView::JobsView(ViewContext& context)
    : View(context),
      listed_(
          session(), *table_,
          [this](const Callback<JobsPage>& reply) { fetch_jobs(session(), user_, cursors_.back(), reply); },
          [this] { show_jobs(); }),
      named_(
          session(), *table_,
          [this](const Callback<JobProgress>& reply) {
            const QString text = search_->text().trimmed();
            text.isEmpty() ? reply({}) : fetch_progress(session(), text, reply);
          },
          [this] { show_jobs(); }) {
  make_layout();
  pause_.setSingleShot(true);
  pause_.setInterval(300);
  connect(&pause_, &QTimer::timeout, this, &JobsView::look_up_user);
  connect(search_, &QLineEdit::textChanged, this, [this](const QString& text) {
    table_->search(text.trimmed());
    pause_.start();
  });
  connect(shown_, &QComboBox::currentIndexChanged, this, &JobsView::start_from_first_page);
  connect(previous_, &QPushButton::clicked, this, [this] { turn_page(false); });
  connect(next_, &QPushButton::clicked, this, [this] { turn_page(true); });
  connect(table_, &Table::opened, this, [this](const QString& key) { open_job(key); });
  connect(table_, &Table::menu_wanted, this, [this](QMenu* menu, const QString& key) {
    menu->addAction("&Open", this, [this, key] { open_job(key); });
    if (const QueuedJob* const job = find_job(key)) add_job_actions(this->context(), *menu, *job);
  });
  connect(page_, &JobPage::closed, this, [this] { stack_->setCurrentIndex(0); });
  connect(&session(), &Session::access_changed, this, &JobsView::show_jobs);
  connect(&session(), &Session::opened, this, &JobsView::start_from_first_page);
}

void JobsView::make_layout() {
  QPushButton* const write = make_button("&New job…");
  QPushButton* const open = make_button("&Open job file…");
  connect(write, &QPushButton::clicked, this, [this] { context().perform(new_job_action(context())); });
  connect(open, &QPushButton::clicked, this, &JobsView::file_wanted);
  table_->stretch_column(0, columns_titled(job_titles(), {"Priority", "Time left", "Deadline"}));
  count_->setObjectName("job count");
  stack_->addWidget(make_column({make_row({shown_, search_, write, open}, search_), table_,
                                 make_row({count_, previous_, next_}, count_)},
                                table_));
  stack_->addWidget(page_);
  set_content(stack_);
}

void JobsView::open_job(const QString& job, const QString& task) {
  page_->open(job, task);
  stack_->setCurrentWidget(page_);
}

void JobsView::search(const QString& text) {
  stack_->setCurrentIndex(0);
  shown_->setCurrentIndex(0);
  search_->setText(text);
}

const QueuedJob* JobsView::selected_job() const {
  return stack_->currentWidget() == page_ ? page_->job() : find_job(table_->selected_key());
}

bool JobsView::ready() const {
  if (session().access().address.direct()) return true;
  return stack_->currentWidget() == page_ ? page_->ready() : listed_.answered();
}

void JobsView::start_from_first_page() {
  cursors_ = {JobCursor()};
  if (shown() == Shown::unfinished) cursors_.back().ended_before.reset();
  if (shown() == Shown::finished) cursors_.back().after.reset();
  listed_.restart();
}

void JobsView::turn_page(bool forward) {
  if (forward && listed_.value()) cursors_.push_back(listed_.value()->next);
  if (!forward && cursors_.size() > 1) cursors_.pop_back();
  listed_.restart();
}

/// If the text is a user's name, the pages are of that user's jobs alone.
void JobsView::look_up_user() {
  const QString text = search_->text().trimmed();
  const auto show_pages_of = [this](const QString& user) {
    if (std::exchange(user_, user) != user) start_from_first_page();
  };
  named_.restart();
  if (text.isEmpty()) return show_pages_of({});
  fetch_jobs(session(), text, {}, [this, text, show_pages_of](const Result<JobsPage>& page) {
    if (text == search_->text().trimmed())
      show_pages_of(page.value && !page.value->list.jobs.empty() ? text : QString());
  });
}

void JobsView::show_jobs() {
  const std::optional<JobsPage>& listed = listed_.value();
  const std::optional<JobProgress>& named = named_.value();
  std::vector<QueuedJob> jobs = listed ? listed->list.jobs : std::vector<QueuedJob>();
  const auto unfinished = std::ranges::count_if(jobs, &QueuedJob::active);
  const auto finished = std::ssize(jobs) - unfinished;
  const int in_all = listed ? listed->list.unfinished : 0;
  const bool has_pages = cursors_.size() > 1 || (listed && !listed->next.at_end());
  count_->setText(!listed     ? QString()
                  : has_pages ? QString("Page %1: %2 of %3, and %4 that have finished")
                                    .arg(cursors_.size())
                                    .arg(unfinished)
                                    .arg(counted(in_all, "unfinished job"))
                                    .arg(finished)
                              : QString("%1 unfinished, %2 finished").arg(unfinished).arg(finished));
  previous_->setVisible(has_pages);
  next_->setVisible(has_pages);
  previous_->setEnabled(cursors_.size() > 1);
  next_->setEnabled(listed && !listed->next.at_end());

  if (named && std::ranges::count(jobs, named->job.id, &QueuedJob::id) == 0) jobs.push_back(named->job);
  std::erase_if(jobs, [this](const QueuedJob& job) {
    const Tone tone = job_state_cell(job).tone;
    if (shown() == Shown::troubled) return tone != Tone::bad && tone != Tone::warning && job.failed == 0;
    return shown() == (job.active() ? Shown::finished : Shown::unfinished);
  });
  rows_.replace(job_rows(jobs, session().now()));
  if (session().access().address.direct())
    return table_->show_notice("Agents run no jobs.\n\nFile > Connect opens a scheduler.");
  if (!listed)
    return table_->show_notice(listed_.error().isEmpty() ? why_waiting()
                                                         : "The jobs cannot be listed: " + listed_.error());
  table_->show_notice(!jobs.empty() ? ""
                      : shown() == Shown::all
                          ? "No jobs have been submitted.\n\nWrite a new job, or open a job file."
                          : "There are no such jobs here.");
}

const QueuedJob* JobsView::find_job(const QString& key) const {
  const std::optional<JobsPage>& listed = listed_.value();
  const std::optional<JobProgress>& named = named_.value();
  const qint64 id = key.toLongLong();
  if (named && named->job.id == id) return &named->job;
  if (!listed) return nullptr;
  const auto found = std::ranges::find(listed->list.jobs, id, &QueuedJob::id);
  return found != listed->list.jobs.end() ? &*found : nullptr;
}

}  // namespace blomers::gui
