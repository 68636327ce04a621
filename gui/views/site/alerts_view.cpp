#include "gui/views/site/alerts_view.hpp"

#include "gui/requests/alert_requests.hpp"
#include "gui/views/site/alert_actions.hpp"

namespace blomers::gui {

AlertsView::AlertsView(ViewContext& context)
    : View(context),
      rules_(
          session(), *rule_table_, [this](auto reply) { fetch_rules(session(), std::move(reply)); },
          [this] { show_rules(); }) {
  auto* const pages = new QTabWidget;
  pages->setObjectName("alert pages");
  pages->addTab(make_alerts_page(), "&Alerts");
  pages->addTab(make_rules_page(), "&Rules");
  set_content(pages);
  connect(&session(), &Session::alerts_changed, this, &AlertsView::show_alerts);
  connect(&session(), &Session::access_changed, this, &AlertsView::show_alerts);
}

QWidget* AlertsView::make_alerts_page() {
  QLineEdit* const search = make_field("alert search", "Find an alert");
  auto* const space = new QWidget;
  silences_ = make_column({make_row({make_heading("Silences"), space, lift_}, space), silence_table_},
                          silence_table_);
  QSplitter* const tables =
      make_splitter("alerts splitter", Qt::Vertical, {{alert_table_, 68}, {silences_, 32}});
  alert_table_->stretch_column(static_cast<int>(alert_titles().size()) - 1);
  connect(search, &QLineEdit::textChanged, alert_table_, &Table::search);
  connect(silence_, &QPushButton::clicked, this, [this] {
    if (const Alert* alert = find_alert(alert_table_->selected_key()))
      context().perform(silence_action(context(), *alert));
  });
  connect(lift_, &QPushButton::clicked, this,
          [this] { context().perform(lift_action(silence_table_->selected_key())); });
  connect(alert_table_, &Table::selected, this,
          [this](const QString& key) { silence_->setEnabled(!key.isEmpty()); });
  connect(silence_table_, &Table::selected, this,
          [this](const QString& key) { lift_->setEnabled(!key.isEmpty()); });
  connect(alert_table_, &Table::opened, this, &AlertsView::open_alert);
  connect(alert_table_, &Table::menu_wanted, this,
          [this](QMenu* menu, const QString& key) { add_alert_menu(*menu, context(), key.toLongLong()); });
  connect(silence_table_, &Table::menu_wanted, this,
          [this](QMenu* menu, const QString& key) { context().add_to(*menu, lift_action(key)); });
  silence_->setEnabled(false);
  lift_->setEnabled(false);
  return with_margins(make_column({make_row({search, silence_}, search), tables}, tables));
}

QWidget* AlertsView::make_rules_page() {
  QPushButton* const add =
      context().button_for("A&dd a rule…", [this] { return edit_rule_action(context(), {}); });
  QPushButton* const test =
      context().button_for("Send a &test", [this] { return test_alert_action(context()); });
  rule_table_->stretch_column(static_cast<int>(rule_titles().size()) - 1);
  connect(edit_, &QPushButton::clicked, this, [this] { edit_rule(rule_table_->selected_key()); });
  connect(rule_table_, &Table::opened, this, &AlertsView::edit_rule);
  connect(rule_table_, &Table::selected, this,
          [this](const QString& name) { edit_->setEnabled(!name.isEmpty()); });
  connect(rule_table_, &Table::menu_wanted, this, [this](QMenu* menu, const QString& name) {
    if (const AlertRule* rule = find_rule(name)) add_rule_menu(*menu, context(), *rule);
  });
  edit_->setEnabled(false);
  return with_margins(
      make_column({make_row({add, edit_, receivers_, test}, receivers_), rule_table_}, rule_table_));
}

bool AlertsView::ready() const {
  if (rule_table_->isVisible()) return rules_.answered();
  return session().access().address.direct() || session().alerts() || !session().alerts_fault().isEmpty();
}

void AlertsView::show_alerts() {
  const Alerts shown = session().alerts().value_or(Alerts());
  alert_rows_.replace(alert_rows(shown, session().now()));
  silence_rows_.replace(silence_rows(shown, session().now()));
  silences_->setVisible(!shown.silences.empty());
  const QString missing = why_no_list("the alerts", session().alerts().has_value(), session().alerts_fault());
  alert_table_->show_notice(missing.isEmpty() && shown.alerts.empty() ? "No rule has raised an alert."
                                                                      : missing);
  const QSet<qint64> before = std::exchange(urgent_, {});
  for (const Alert& alert : shown.alerts) {
    if (alert.needs_attention()) urgent_ << alert.id;
  }
  Q_EMIT count_changed(static_cast<int>(urgent_.size()), !before.contains(urgent_));
}

void AlertsView::show_rules() {
  const AlertRules all = rules_.value().value_or(AlertRules());
  rule_rows_.replace(rule_rows(all.rules));
  receivers_->show_text(all.receivers);
  rule_table_->show_notice(why_no_list("the alert rules", rules_.value().has_value(), rules_.error()));
}

const Alert* AlertsView::find_alert(const QString& key) const {
  if (!session().alerts()) return nullptr;
  const auto found = std::ranges::find(session().alerts()->alerts, key.toLongLong(), &Alert::id);
  return found != session().alerts()->alerts.end() ? &*found : nullptr;
}

const AlertRule* AlertsView::find_rule(const QString& name) const {
  if (!rules_.value()) return nullptr;
  const auto found = std::ranges::find(rules_.value()->rules, name, &AlertRule::name);
  return found != rules_.value()->rules.end() ? &*found : nullptr;
}

void AlertsView::open_alert(const QString& key) {
  const Alert* const alert = find_alert(key);
  if (alert == nullptr) return;
  const QStringList nodes = alert->nodes;
  if (alert->job != 0) return context().show_job(alert->job);
  if (nodes.size() == 1) context().show_node(nodes.front());
  if (nodes.size() > 1) context().show_graphs(nodes);
}

void AlertsView::edit_rule(const QString& name) {
  if (const AlertRule* rule = find_rule(name)) context().perform(edit_rule_action(context(), *rule));
}

Action AlertsView::lift_action(const QString& silence) {
  return {.title = "&End the silence",
          .description = "end the silence",
          .send = [this, id = silence.toLongLong()](Callback<QString> reply) {
            lift_silence(session(), id, std::move(reply));
          }};
}

}  // namespace blomers::gui
