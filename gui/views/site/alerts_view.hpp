// The Alerts view: current and recent alerts, the silences, and the rules.
#pragma once

#include <QTabWidget>

#include "gui/views/poller.hpp"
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
  QWidget* make_alerts_page();
  QWidget* make_rules_page();
  void show_alerts();
  void show_rules();
  /// Each is null if there is none.
  const Alert* find_alert(const QString& key) const;
  const AlertRule* find_rule(const QString& name) const;
  void open_alert(const QString& key);
  void edit_rule(const QString& name);
  Action lift_action(const QString& silence);

  QSet<qint64> urgent_;  ///< the IDs of those that need attention
  TableModel alert_rows_{alert_titles()};
  TableModel silence_rows_{silence_titles()};
  TableModel rule_rows_{rule_titles()};

  QPushButton* silence_ = make_button("&Silence…");
  QPushButton* lift_ = make_button("&End the silence");
  Table* alert_table_ = new Table("alerts", alert_rows_);
  Table* silence_table_ = new Table("silences", silence_rows_);
  QWidget* silences_ = nullptr;
  ElidedLabel* receivers_ = new ElidedLabel("receivers");
  QPushButton* edit_ = make_button("&Edit…");
  Table* rule_table_ = new Table("rules", rule_rows_);
  Poller<AlertRules> rules_;
};

}  // namespace blomers::gui
