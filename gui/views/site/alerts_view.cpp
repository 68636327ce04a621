#include "gui/views/site/alerts_view.hpp"

namespace blomers::gui {

AlertsView::AlertsView(ViewContext& context) : View(context) {
  for (const int hours : {1, 8, 24, 168})
    length_->addItem("for " + (hours < 24 ? counted(hours, "hour") : counted(hours / 24, "day")),
                     hours * 3600);
  QLineEdit* const search = make_field("alert search", "Find an alert");
  QSplitter* const tables =
      make_splitter("alerts splitter", Qt::Vertical, {{alert_table_, 72}, {silence_table_, 28}});
  set_content(make_column({make_row({search, silence_, length_, reason_, lift_}, nullptr), refusal_, tables},
                          tables));

  connect(search, &QLineEdit::textChanged, alert_table_, &Table::search);
  connect(silence_, &QPushButton::clicked, this, &AlertsView::silence);
  connect(lift_, &QPushButton::clicked, this, &AlertsView::lift_silence);
  for (Table* table : {alert_table_, silence_table_})
    connect(table, &Table::selected, this, &AlertsView::show_state);
  connect(&session(), &Session::opened, this, [this] {
    pending_ = false;
    fault_.clear();
    refusal_->show_text({});
    receive(std::nullopt);
  });
  connect(&session(), &Session::access_changed, this, &AlertsView::show_state);
  connect(&session(), &Session::ticked, this, &AlertsView::fetch);
}

bool AlertsView::ready() const {
  return alerts_ || !fault_.isEmpty();
}

void AlertsView::fetch() {
  if (!session().access().online() || std::exchange(pending_, true)) return;
  session().fetch_alerts([this](Result<Alerts> result) {
    pending_ = false;
    fault_ = result.error;
    result.value ? receive(std::move(result.value)) : show_state();
  });
}

void AlertsView::receive(std::optional<Alerts> alerts) {
  alerts_ = std::move(alerts);
  const Alerts shown = alerts_.value_or(Alerts());
  alert_rows_.replace(alert_rows(shown, session().now()));
  silence_rows_.replace(silence_rows(shown, session().now()));
  const QSet<qint64> before = std::exchange(urgent_, {});
  for (const Alert& alert : shown.alerts) {
    if (alert.needs_attention()) urgent_ << alert.id;
  }
  Q_EMIT count_changed(static_cast<int>(urgent_.size()), !before.contains(urgent_));
  show_state();
}

void AlertsView::show_state() {
  const Access& access = session().access();
  silence_->setEnabled(access.online() && selected_alert() != nullptr);
  lift_->setEnabled(access.online() && !silence_table_->selected_key().isEmpty());
  silence_table_->show_notice(alerts_ && alerts_->silences.empty() ? "Nothing is silenced." : "");
  if (access.address.direct()) {
    alert_table_->show_notice("Alerts are raised by a scheduler.\n\nFile > Connect opens one.");
  } else if (access.online() && !fault_.isEmpty()) {
    alert_table_->show_notice("The alerts cannot be listed: " + fault_);
  } else if (!alerts_) {
    alert_table_->show_notice(why_waiting());
  } else {
    alert_table_->show_notice(alerts_->alerts.empty() ? "No rule has raised an alert." : "");
  }
}

const Alert* AlertsView::selected_alert() const {
  if (!alerts_) return nullptr;
  const auto found =
      std::ranges::find(alerts_->alerts, alert_table_->selected_key().toLongLong(), &Alert::id);
  return found != alerts_->alerts.end() && !found->ended ? &*found : nullptr;
}

bool AlertsView::may_change() {
  const QString refusal = session().access().refusal(wire::Role::admin, "make or lift a silence");
  refusal_->show_text(refusal);
  return refusal.isEmpty();
}

void AlertsView::lift_silence() {
  if (!may_change()) return;
  session().lift_silence(silence_table_->selected_key().toLongLong(),
                         [this](const Result<bool>& result) { show_outcome(result); });
}

void AlertsView::silence() {
  const Alert* const alert = selected_alert();
  if (alert == nullptr || !may_change()) return;
  session().silence(*alert, Seconds{length_->currentData().toDouble()}, reason_->text().trimmed(),
                    [this](const Result<bool>& result) { show_outcome(result); });
}

void AlertsView::show_outcome(const Result<bool>& result) {
  refusal_->show_text(result.value ? "" : "Nothing was changed: " + result.error, Tone::bad);
  if (result.value) reason_->clear();
  fetch();
}

}  // namespace blomers::gui
