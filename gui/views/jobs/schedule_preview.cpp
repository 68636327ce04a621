// How the Schedule view previews and submits a job file.
#include <QFileDialog>

#include "gui/views/jobs/schedule_view.hpp"

namespace blomers::gui {

void ScheduleView::ask_for_job_file() {
  const QString path = QFileDialog::getOpenFileName(
      this, "Open a job file", {},
      "Job files (*.xml *.json *.dag *.sub *.submit *.jsdl *.dax);;All files (*)");
  if (!path.isEmpty()) open_job_file(path);
}

void ScheduleView::open_job_file(QString path) {
  discard_preview();
  path_ = std::move(path);
  awaiting_file_ = true;
  show_preview_state("Reading " + file_name() + "…", Tone::plain);
  load_job_file(session(), path_, [this, generation = generation_](Result<JobFile> file) {
    if (generation != generation_) return;
    awaiting_file_ = false;
    file_ = std::move(file.value);
    file_ ? request_preview() : show_preview_state(file.error, Tone::bad);
  });
}

QString ScheduleView::file_name() const {
  return QFileInfo(path_).fileName();
}

void ScheduleView::restart_preview() {
  if (!file_) return awaiting_file_ ? open_job_file(path_) : discard_preview();
  preview_.reset();
  request_preview();
}

void ScheduleView::request_preview() {
  preview_due_ = !session().access().online();
  awaiting_file_ = !preview_due_;
  show_preview_state("Planning " + file_name() + (preview_due_ ? " as soon as there is a connection…" : "…"),
                     Tone::plain);
  if (preview_due_) return;
  preview_jobs(session(), *file_, Seconds{1}, [this, generation = generation_](Result<Preview> result) {
    if (generation != generation_) return;
    awaiting_file_ = false;
    result.value ? show_preview(std::move(*result.value))
                 : show_preview_state("No preview: " + result.error, Tone::bad);
  });
}

void ScheduleView::show_preview(Preview preview) {
  constexpr qsizetype most_notes = 3;
  preview_ = std::move(preview);
  fitted_ = true;
  lists_->setCurrentWidget(job_table_);
  select_only(nullptr);
  update_jobs();
  QStringList lines{
      QString("Preview of %1: its %2 in colour, the queue in grey. Nothing is submitted yet. %3")
          .arg(file_name(), counted(std::ssize(preview_->jobs), "job"),
               session().access().refusal(wire::Role::submitter, "submit jobs"))};
  lines << file_->notes.mid(0, most_notes);
  if (file_->notes.size() > most_notes)
    lines << QString("\"blomers plan\" lists all %1 warnings.").arg(file_->notes.size());
  show_preview_state(lines.join('\n'), file_->notes.isEmpty() ? Tone::plain : Tone::warning);
}

void ScheduleView::show_preview_state(const QString& text, Tone tone) {
  preview_banner_->show_text(text, tone);
  submit_->setVisible(preview_.has_value());
  submit_->setEnabled(!awaiting_file_);
  discard_->setText(preview_ || awaiting_file_ ? "&Discard" : "&Dismiss");
}

void ScheduleView::submit() {
  if (awaiting_file_) return;
  if (!preview_)
    return show_preview_state("Open a job file first, to preview what you submit.", Tone::warning);
  if (const QString refusal = session().access().refusal(wire::Role::submitter, "submit jobs");
      !refusal.isEmpty())
    return show_preview_state(refusal, Tone::warning);
  awaiting_file_ = true;
  show_preview_state("Submitting " + file_name() + "…", Tone::plain);
  submit_jobs(session(), *file_, [this, generation = generation_](const Result<Submission>& accepted) {
    session().refresh();
    if (generation != generation_) return;
    awaiting_file_ = false;
    if (!accepted.value)
      return show_preview_state(
          "The submission failed: " + accepted.error + ". Trying again never queues it twice.", Tone::bad);
    discard_preview();
    context().report(accepted.value->message);
  });
}

void ScheduleView::discard_preview() {
  ++generation_;
  path_.clear();
  file_.reset();
  preview_.reset();
  preview_due_ = awaiting_file_ = false;
  fitted_ = true;
  lists_->setCurrentWidget(job_table_);
  show_preview_state({}, Tone::plain);
  select_only(nullptr);
  update_jobs();
}

}  // namespace blomers::gui
