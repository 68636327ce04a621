// The window's views of jobs, and its Job menu.
#include <QMenuBar>

#include "gui/views/jobs/job_actions.hpp"
#include "gui/window.hpp"

namespace blomers::gui {

void Window::add_job_views() {
  add_view("jobs", "Jobs", jobs_);
  add_view("schedule", "Schedule", schedule_);
  connect(&context_, &ViewContext::job_wanted, this,
          [this](qint64 job, const QString& task) { show_job(QString::number(job), task); });
  connect(&context_, &ViewContext::jobs_wanted, this, [this](const QString& search) {
    jobs_->search(search);
    show_view("jobs");
  });
  connect(&context_, &ViewContext::job_menu_wanted, this, [this](QMenu* menu, qint64 id) {
    menu->addAction("&Open the job", this, [this, id] { context_.show_job(id); });
    if (const QueuedJob* const job = session_.find_job(id)) add_job_actions(context_, *menu, *job);
  });
  connect(jobs_, &JobsView::file_wanted, this, [this] {
    show_view("schedule");
    schedule_->ask_for_job_file();
  });
}

void Window::show_job(const QString& job, const QString& task) {
  jobs_->open_job(job, task);
  show_view("jobs");
}

void Window::add_job_menu() {
  QMenu* const menu = menuBar()->addMenu("&Job");
  const auto add = [&](const QString& title, const QString& keys, const std::function<void()>& act) {
    menu->addAction(title, QKeySequence(keys), this,
                    [this, act] { session_.access().address.empty() ? ask_to_connect() : act(); });
  };
  const auto in_schedule = [this](void (ScheduleView::*act)()) {
    return [this, act] {
      show_view("schedule");
      (schedule_->*act)();
    };
  };
  add("&New job…", "Ctrl+N", [this] { context_.perform(new_job_action(context_)); });
  add("&Open job file…", "Ctrl+O", in_schedule(&ScheduleView::ask_for_job_file));
  add("&Submit the preview", "Ctrl+Return", in_schedule(&ScheduleView::submit));
  add("&Discard the preview", "Ctrl+W", in_schedule(&ScheduleView::discard_preview));
  menu->addSeparator();
  const auto on_selected_job = [this](JobChange change) {
    return [this, change] {
      const QueuedJob* const listed = jobs_->isVisible() ? jobs_->selected_job() : nullptr;
      std::optional<QueuedJob> job = schedule_->isVisible() ? schedule_->selected_job() : std::nullopt;
      if (listed != nullptr) job = *listed;
      job ? context_.perform(job_action(context_, change, *job))
          : context_.report("Select a job first, in the Jobs or the Schedule view.", Tone::warning);
    };
  };
  add("&Modify the selected job…", "Ctrl+M", on_selected_job(JobChange::modify));
  add("&Hold it", "Ctrl+H", on_selected_job(JobChange::hold));
  add("Re&lease it", "Ctrl+Shift+H", on_selected_job(JobChange::release));
  add("&Retry its failed tasks", "Ctrl+R", on_selected_job(JobChange::retry));
  add("&Cancel it…", "Ctrl+Shift+Del", on_selected_job(JobChange::cancel));
}

}  // namespace blomers::gui
