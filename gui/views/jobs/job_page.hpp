// One job: its progress, its tasks with their output, what they used, and why it stands as it does.
#pragma once

#include <QTabWidget>

#include "gui/views/jobs/explanation_pane.hpp"
#include "gui/views/jobs/job_actions.hpp"
#include "gui/views/jobs/output_pane.hpp"
#include "gui/views/jobs/progress_chart.hpp"
#include "gui/views/table.hpp"

namespace blomers::gui {

/// It asks for the job's summary at each poll while it is visible, and for its tasks only when that changes.
class JobPage : public QWidget {
  Q_OBJECT

 public:
  explicit JobPage(ViewContext& context);

  /// `job` is an ID or a name. With no `task`, it opens on a task that has failed, or else on the latest.
  void open(const QString& job, const QString& task);
  /// Null until it has arrived.
  const QueuedJob* job() const { return progress_ ? &progress_->job : nullptr; }
  bool ready() const;

 Q_SIGNALS:
  void closed();

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  void make_layout();
  void receive();
  void fetch_details();
  void show_progress();
  void show_actions();
  void show_tasks();
  void choose_first_task();
  void show_output();
  void show_trouble();
  void add_task_menu(QMenu& menu, const QString& task);
  const TaskRun* find_task(const QString& task) const;

  ViewContext& context_;
  QString wanted_job_;
  QString wanted_task_;  ///< to select once it is listed
  int openings_ = 0;     ///< counts the jobs opened, since only replies about the latest matter
  std::optional<JobProgress> progress_;
  SharedDefinition definition_;
  std::optional<JobTasks> started_;
  std::vector<TaskRun> tasks_;
  bool awaiting_tasks_ = false;
  bool definition_due_ = false;
  bool has_chosen_ = false;  ///< the page no longer chooses the task for the user
  QDeadlineTimer tasks_due_;
  std::vector<Action> actions_;
  TableModel task_rows_{task_titles()};
  TableModel use_rows_{use_titles()};

  QLabel* title_ = make_label();
  QLabel* summary_ = make_label();
  std::vector<QPushButton*> buttons_;
  Banner* trouble_ = new Banner("job trouble");
  ProgressChart* chart_ = new ProgressChart;
  QTabWidget* tabs_ = new QTabWidget;
  QLineEdit* task_search_ = make_field("task search", "Find a task");
  Table* task_table_ = new Table("tasks", task_rows_);
  OutputPane* output_ = new OutputPane(context_.session());
  QSplitter* split_ = make_splitter("job splitter", Qt::Vertical, {{task_table_, 45}, {output_, 55}});
  Table* use_table_ = new Table("use", use_rows_);
  ExplanationPane* why_ = new ExplanationPane(context_.session(), "Asking the scheduler…");
  QPlainTextEdit* definition_text_ = make_text_view("definition");
  Notice* notice_ = nullptr;

  Poller<JobProgress> polled_;
};

}  // namespace blomers::gui
