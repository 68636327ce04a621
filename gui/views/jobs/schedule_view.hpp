// The Schedule view: the plan with its explanations, and the preview of a job file.
#pragma once

#include <QTabWidget>

#include "gui/charts/gantt_chart.hpp"
#include "gui/charts/time_chart.hpp"
#include "gui/requests/job_changes.hpp"
#include "gui/views/jobs/explanation_pane.hpp"
#include "gui/views/view.hpp"

namespace blomers::gui {

class ScheduleView : public View {
  Q_OBJECT

 public:
  explicit ScheduleView(ViewContext& context);

  // In schedule_preview.cpp.
  void ask_for_job_file();
  /// Previews the plan with the file's jobs, as soon as there is a connection.
  void open_job_file(QString path);
  void submit();
  void discard_preview();

  /// In the list of jobs, or by its tasks in the chart.
  std::optional<QueuedJob> selected_job() const;

  bool ready() const override;
  void reset_zoom() override;

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

 private:
  void make_layout();
  void connect_selections();
  void fit_to(Span time);
  void update_plan();
  void update_search();
  void update_jobs();
  void show_notice();
  /// Leaves only this selected; null leaves nothing.
  void select_only(const QWidget* kept);
  void explain_selection();
  QString explain_preview() const;

  // In schedule_menus.cpp.
  void connect_menus();
  /// None for a previewed job, or one of which too little is known.
  std::optional<QueuedJob> job_with(qint64 id) const;
  void add_block_menu(QMenu& menu, const GanttChart::Block& block);
  /// With no `tasks`, only the job's own actions.
  void add_menu(QMenu& menu, qint64 job, const QStringList& tasks, const QString& state);

  QString file_name() const;
  /// After connecting to another address, such as one where the user may submit the file.
  void restart_preview();
  void request_preview();
  void show_preview(Preview preview);
  void show_preview_state(const QString& text, Tone tone);

  Timeline timeline_;
  Timeline search_timeline_;
  bool fitted_ = true;  ///< the chart shows the whole plan, until the user zooms or pans
  bool has_chosen_grouping_ = false;
  TableModel jobs_{job_titles()};
  TableModel tasks_{block_titles()};
  TableModel unplaced_{unplaced_titles()};
  QString path_;        ///< of the job file; empty if none is open
  int generation_ = 0;  ///< counts the files discarded, whose results no longer matter
  std::optional<JobFile> file_;
  std::optional<Preview> preview_;
  bool preview_due_ = false;
  bool awaiting_file_ = false;  ///< its reading, its preview or its submission

  QComboBox* grouping_ = make_combo("grouping", {"By node", "By location", "By job"});
  QLabel* summary_ = make_label();
  QPushButton* submit_ = make_button("&Submit");
  QPushButton* discard_ = make_button("&Discard");
  Banner* preview_banner_ = new Banner("preview", {submit_, discard_});
  GanttChart* gantt_ = new GanttChart(timeline_);
  Notice* notice_ = new Notice(gantt_);
  QTabWidget* lists_ = new QTabWidget;
  Table* job_table_ = new Table("planned jobs", jobs_);
  Table* task_table_ = new Table("selected tasks", tasks_);
  Table* unplaced_table_ = new Table("unplaced", unplaced_);
  QTabWidget* details_ = new QTabWidget;
  ExplanationPane* why_ =
      new ExplanationPane(session(), "Click a block or a job to see why it runs where and when it does.");
  QLabel* search_summary_ = make_label();
  TimeChart* search_chart_ = new TimeChart("search chart", search_timeline_, TimeChart::Legend::above);
};

}  // namespace blomers::gui
