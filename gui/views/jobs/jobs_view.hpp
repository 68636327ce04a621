// The Jobs view: the queue and the finished jobs a page at a time, and the page of one job.
#pragma once

#include <QStackedWidget>

#include "gui/requests/job_queries.hpp"
#include "gui/views/jobs/job_page.hpp"
#include "gui/views/view.hpp"

namespace blomers::gui {

class JobsView : public View {
  Q_OBJECT

 public:
  explicit JobsView(ViewContext& context);

  /// `job` is an ID or a name, and `task` may be empty.
  void open_job(const QString& job, const QString& task = {});
  void search(const QString& text);
  /// That of the open page, or else of the selected row; null if there is none.
  const QueuedJob* selected_job() const;

  bool ready() const override;

 Q_SIGNALS:
  void file_wanted();

 private:
  enum class Shown { all, unfinished, finished, troubled };

  void make_layout();
  Shown shown() const { return static_cast<Shown>(shown_->currentIndex()); }
  void start_from_first_page();
  void turn_page(bool forward);
  void look_up_user();
  void show_jobs();
  const QueuedJob* find_job(const QString& key) const;

  std::vector<JobCursor> cursors_{1};  ///< of the pages so far
  QString user_;                       ///< whose name is being searched for, if any
  QTimer pause_;                       ///< in the typing, after which the scheduler is asked
  TableModel rows_{job_titles()};

  QLineEdit* search_ = make_field("job search", "Find a name, a user or an ID");
  QComboBox* shown_ = make_combo("jobs shown", {"All jobs", "Unfinished", "Finished", "In trouble"});
  Table* table_ = new Table("jobs", rows_);
  QLabel* count_ = make_label();
  QPushButton* previous_ = make_button("&Previous page");
  QPushButton* next_ = make_button("Ne&xt page");
  JobPage* page_ = new JobPage(context());
  QStackedWidget* stack_ = new QStackedWidget;

  Poller<JobsPage> listed_;
  Poller<JobProgress> named_;  ///< the job whose name or ID is being searched for, which may be on no page
};

}  // namespace blomers::gui
