// The Schedule view: the plan with its explanations, the queue, and the preview of a job file.
#pragma once

#include <QTabWidget>

#include "gui/charts/gantt_chart.hpp"
#include "gui/charts/time_chart.hpp"
#include "gui/views/jobs/task_pages.hpp"
#include "gui/views/view.hpp"

namespace blomers::gui {

class ScheduleView : public View {
  Q_OBJECT

 public:
  explicit ScheduleView(ViewContext& context);

  // In schedule_actions.cpp.
  void ask_for_job_file();
  /// Previews the plan with the file's jobs, as soon as there is a connection.
  void open_job_file(QString path);
  void submit();
  void discard_preview();
  /// `verb` is "cancel", "hold", "release" or "retry". It asks before it cancels.
  void change_selected_job(const QString& verb);

  bool ready() const override;
  void reset_zoom() override;

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

 private:
  void make_layout();
  void fit_to(Span time);
  void update_plan();
  void update_search();
  void update_jobs();
  void show_notice();
  void explain_chosen_task();
  void explain_selected_job(const QString& key);
  void explain_unplaced_task(const QString& key);
  /// Shows `known` at once, and adds what the scheduler says of `job`, if that is not empty.
  void explain(const QString& known, const QueuedJob* job, const QString& task);
  /// In the list of jobs, or by one of its tasks in the chart.
  const QueuedJob* selected_job() const;

  void change_job(const QString& verb, qint64 job);
  QString file_name() const;
  /// After connecting to another address, such as one where the user may submit the file.
  void restart_preview();
  void request_preview();
  void show_preview(Preview preview);
  void show_preview_state(const QString& text, Tone tone);

  TaskPages tasks_{session()};
  Timeline timeline_;
  Timeline search_timeline_;
  bool fitted_ = true;  ///< the chart shows the whole plan, until the user zooms or pans
  TableModel jobs_{job_titles()};
  TableModel unplaced_{unplaced_titles()};
  QString path_;        ///< of the job file; empty if none is open
  int generation_ = 0;  ///< counts the files discarded, whose results no longer matter
  std::optional<JobFile> file_;
  std::optional<Preview> preview_;
  bool preview_due_ = false;
  bool awaiting_file_ = false;  ///< its reading, its preview or its submission
  int requests_ = 0;            ///< counts those for explanations; only the latest is shown

  QComboBox* grouping_ = make_combo("grouping", {"By node", "By job"});
  QLabel* summary_ = make_label();
  QPushButton* submit_ = make_button("&Submit");
  QPushButton* discard_ = make_button("&Discard");
  Banner* preview_banner_ = new Banner("preview", {submit_, discard_});
  GanttChart* gantt_ = new GanttChart(timeline_);
  Notice* notice_ = new Notice(gantt_);
  QTabWidget* lists_ = new QTabWidget;
  Table* job_table_ = new Table("jobs", jobs_);
  Table* unplaced_table_ = new Table("unplaced", unplaced_);
  QPushButton* cancel_ = make_button("&Cancel job…");
  QTabWidget* details_ = new QTabWidget;
  QPlainTextEdit* why_ = make_text_view("explanation");
  TimeChart* search_chart_ = new TimeChart("search chart", search_timeline_, TimeChart::Legend::above);
};

}  // namespace blomers::gui
