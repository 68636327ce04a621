// Follows and searches what one task writes.
#pragma once

#include <QCheckBox>
#include <QDeadlineTimer>

#include "gui/requests/task_output.hpp"
#include "gui/views/widgets.hpp"

namespace blomers::gui {

class OutputPane : public QWidget {
 public:
  explicit OutputPane(Session& session);

  /// Also for news of the same task. One that has failed opens on its errors, if it wrote any. `file` names
  /// the file to which its output goes instead, if there is one.
  void follow(const std::optional<TaskRun>& run, const QString& file = {});
  bool ready() const { return !run_ || !isVisible() || has_read_; }

 protected:
  void showEvent(QShowEvent* /*event*/) override { fetch(); }

 private:
  Stream stream() const { return stream_->currentIndex() == 0 ? Stream::output : Stream::errors; }
  void start_over();
  void fetch();
  void receive(TaskOutput output);
  void mark_matches();
  void go_to_match(bool backward);

  Session& session_;
  std::optional<TaskRun> run_;
  QString file_;
  TaskOutput shown_;
  int readings_ = 0;  ///< counts the streams opened, since only the latest matters
  bool has_read_ = false;
  bool is_final_ = false;
  bool prefers_errors_ = false;
  bool awaiting_ = false;
  QDeadlineTimer due_;

  QComboBox* stream_ = make_combo("stream", {"Output", "Errors"});
  QLineEdit* search_ = make_field("output search", "Search this text");
  QLabel* matches_ = make_label();
  QCheckBox* follow_ = new QCheckBox("&Follow");
  Banner* notice_ = new Banner("output notice");
  QPlainTextEdit* text_ = make_text_view("output");
};

}  // namespace blomers::gui
