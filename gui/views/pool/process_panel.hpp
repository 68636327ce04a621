// Who and what uses a node: now, or at a past time that was clicked in a graph.
#pragma once

#include "gui/views/table.hpp"
#include "gui/views/view_context.hpp"

namespace blomers::gui {

class ProcessPanel : public QWidget {
  Q_OBJECT

 public:
  /// `back` is the text of the button that leaves a past time.
  ProcessPanel(ViewContext& context, const QString& name, const QString& back);

  /// Shown unless a past time is.
  void set_present(Activity activity);
  void show_past(const QString& node, Span period);
  void leave_past();

 Q_SIGNALS:
  void time_changed(std::optional<double> time);

 private:
  const Activity& shown() const;
  void show_activity();
  void open_row(const QString& key);

  ViewContext& context_;
  Activity present_;
  QString node_;
  std::optional<Span> period_;
  Activity past_;
  int requests_ = 0;  ///< only the latest one's answer is shown
  TableModel rows_{process_titles()};

  QLabel* heading_ = make_heading("Processes");
  ElidedLabel* users_;
  QPushButton* back_;
  Table* table_;
};

}  // namespace blomers::gui
