#include "gui/views/jobs/task_pages.hpp"

#include <QFontDatabase>
#include <QScrollBar>

namespace blomers::gui {

TaskPages::TaskPages(Session& session) : session_(session) {
  output_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  output_->setPlaceholderText("Click a task that has started to see its output.");
  connect(table_, &Table::selected, this, [this](const QString& task) {
    if (task.isEmpty()) return;
    task_ = task;
    read_output();
  });
  connect(&session, &Session::opened, this, [this] {
    awaiting_runs_ = awaiting_output_ = false;
    follow(nullptr, {});
  });
  connect(&session, &Session::ticked, this, &TaskPages::fetch);
  follow(nullptr, {});
}

void TaskPages::follow(const QueuedJob* job, const QString& task) {
  const std::optional<qint64> id = job != nullptr ? std::optional(job->id) : std::nullopt;
  if (id && id == job_ && task == task_) return;
  task_ = task;
  output_->clear();
  if (std::exchange(job_, id) != id || !id) {
    job_name_ = id ? job->name : "";
    receive({});
    table_->show_notice(id ? "Fetching the tasks…" : "Select a job to see what became of its tasks.");
  }
  fetch();
}

void TaskPages::fetch() {
  if (!job_ || !(table_->isVisible() || output_->isVisible()) || std::exchange(awaiting_runs_, true)) return;
  session_.fetch_runs(*job_, [this, job = job_](Result<std::vector<TaskRun>> result) {
    awaiting_runs_ = false;
    if (job != job_) return fetch();
    if (result.value) receive(std::move(*result.value));
    table_->show_notice(!runs_.empty() ? ""
                        : result.value ? "No task of " + job_name_ + " has started."
                                       : "The tasks cannot be fetched: " + result.error);
  });
}

void TaskPages::receive(std::vector<TaskRun> runs) {
  runs_ = std::move(runs);
  rows_.replace(run_rows(runs_, session_.now()));
  read_output();
}

void TaskPages::read_output() {
  const auto run = std::ranges::find(runs_, task_, &TaskRun::task);
  if (run == runs_.end() || !output_->isVisible() || std::exchange(awaiting_output_, true)) return;
  session_.read_output(job_name_, *run, [this, job = job_, task = task_](const Result<QString>& text) {
    awaiting_output_ = false;
    if (job != job_ || task != task_) return read_output();
    QScrollBar& place = *output_->verticalScrollBar();
    const bool at_the_end = place.value() == place.maximum();
    set_text(*output_, *text.value);
    if (at_the_end) place.setValue(place.maximum());
  });
}

}  // namespace blomers::gui
