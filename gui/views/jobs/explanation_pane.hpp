// The scheduler's explanation of a job or a task, kept up to date while it is visible.
#pragma once

#include "gui/requests/job_queries.hpp"
#include "gui/views/poller.hpp"
#include "gui/views/widgets.hpp"

namespace blomers::gui {

class ExplanationPane : public QWidget {
 public:
  ExplanationPane(Session& session, const QString& placeholder);

  /// Shows `known` at once, and below it what the scheduler says, unless `job` is 0. `task` may be empty.
  void explain(const QString& known, qint64 job = 0, const QString& task = {});
  bool ready() const { return !isVisible() || answer_.answered(); }

 private:
  void show_text();

  QString known_;
  qint64 job_ = 0;
  QString task_;
  Poller<JobExplanation> answer_;
  QPlainTextEdit* text_ = make_text_view("explanation");
};

}  // namespace blomers::gui
