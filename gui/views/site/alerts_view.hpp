// The Alerts view: current and recent alerts, and the silences. It polls even while it is hidden.
#pragma once

#include "gui/views/view.hpp"

namespace blomers::gui {

class AlertsView : public View {
  Q_OBJECT

 public:
  explicit AlertsView(ViewContext& context);

  bool ready() const override;

 Q_SIGNALS:
  /// How many need attention, and whether one of them is new.
  void count_changed(int count, bool has_new);

 private:
  void fetch();
  void receive(std::optional<Alerts> alerts);
  void show_state();
  /// Null unless one that has not ended is selected.
  const Alert* selected_alert() const;
  /// Whether the user may change silences. If not, it shows why.
  bool may_change();
  void silence();
  void lift_silence();
  void show_outcome(const Result<bool>& result);

  bool pending_ = false;
  QString fault_;
  std::optional<Alerts> alerts_;
  QSet<qint64> urgent_;  ///< the IDs of those that need attention
  TableModel alert_rows_{alert_titles()};
  TableModel silence_rows_{silence_titles()};

  QLineEdit* reason_ = make_field("silence reason", "Why, if you like");
  QComboBox* length_ = make_combo("silence length");
  QPushButton* silence_ = make_button("&Silence the alert");
  QPushButton* lift_ = make_button("&Lift the silence");
  Banner* refusal_ = new Banner("silence fault");
  Table* alert_table_ = new Table("alerts", alert_rows_);
  Table* silence_table_ = new Table("silences", silence_rows_);
};

}  // namespace blomers::gui
