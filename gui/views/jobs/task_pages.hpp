// The Schedule view's pages for one job: its started tasks, and the output of one of them.
#pragma once

#include "gui/remote/session.hpp"
#include "gui/views/table.hpp"

namespace blomers::gui {

/// Its two widgets are for the caller to place and own. It fetches only while one is visible.
class TaskPages : public QObject {
 public:
  explicit TaskPages(Session& session);

  Table* table() const { return table_; }
  QWidget* output() const { return output_; }
  model::JobKey job() const { return {job_.value_or(0), job_name_.toStdString()}; }

  /// `job` may be null, and `task` empty.
  void follow(const QueuedJob* job, const QString& task);
  void fetch();

 private:
  void receive(std::vector<TaskRun> runs);
  void read_output();

  Session& session_;
  std::optional<qint64> job_;
  QString job_name_;
  QString task_;
  std::vector<TaskRun> runs_;
  bool awaiting_runs_ = false;
  bool awaiting_output_ = false;
  TableModel rows_{run_titles()};

  Table* table_ = new Table("tasks", rows_);
  QPlainTextEdit* output_ = make_text_view("output");
};

}  // namespace blomers::gui
