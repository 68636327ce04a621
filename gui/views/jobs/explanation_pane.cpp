#include "gui/views/jobs/explanation_pane.hpp"

namespace blomers::gui {

ExplanationPane::ExplanationPane(Session& session, const QString& placeholder)
    : answer_(
          session, *this,
          [this, &session](const Callback<JobExplanation>& reply) {
            if (answer_.value() && answer_.value()->is_final) return reply({answer_.value()});
            job_ != 0 ? fetch_explanation(session, job_, task_, reply) : reply({JobExplanation()});
          },
          [this] { show_text(); }) {
  text_->setPlaceholderText(placeholder);
  fill_with(*this, text_);
}

void ExplanationPane::explain(const QString& known, qint64 job, const QString& task) {
  known_ = known;
  if (job == job_ && task == task_) return show_text();
  job_ = job;
  task_ = task;
  answer_.restart();
}

void ExplanationPane::show_text() {
  const QString answer = answer_.error().isEmpty() ? answer_.value().value_or(JobExplanation()).text
                                                   : "The scheduler gave no reasons: " + answer_.error();
  set_text(*text_, (known_ + "\n\n" + answer).trimmed());
}

}  // namespace blomers::gui
