#include "gui/model/tables/alerts.hpp"

namespace blomers::gui {
namespace {

Cell alert_state_cell(const Alert& alert) {
  if (alert.ended) return {"resolved", Tone::absent, 3};
  if (alert.silenced) return {"silenced", Tone::absent, 2};
  return alert.critical ? Cell{"✕ critical", Tone::bad, 0} : Cell{"▲ warning", Tone::warning, 1};
}

}  // namespace

QStringList alert_titles() {
  return {"State", "Subject", "Rule", "Since", "Ended", "What happened"};
}

std::vector<Row> alert_rows(const Alerts& alerts, double now) {
  std::vector<Row> rows;
  rows.reserve(alerts.alerts.size());
  for (const Alert& alert : alerts.alerts) {
    rows.push_back({QString::number(alert.id),
                    {alert_state_cell(alert),
                     {alert.subject},
                     {alert.rule},
                     time_cell(alert.since, now),
                     time_cell(alert.ended, now),
                     {.text = alert.messages.join("; "), .hint = alert.messages.join('\n')}}});
  }
  return rows;
}

QStringList silence_titles() {
  return {"Silenced subject", "Rule", "Until", "By", "Reason"};
}

std::vector<Row> silence_rows(const Alerts& alerts, double now) {
  const auto pattern = [](const QString& name) { return Cell{name == "*" ? "all" : name}; };
  std::vector<Row> rows;
  rows.reserve(alerts.silences.size());
  for (const Silence& silence : alerts.silences) {
    rows.push_back({QString::number(silence.id),
                    {pattern(silence.subject),
                     pattern(silence.rule),
                     time_cell(silence.until, now),
                     {silence.user},
                     {silence.reason}}});
  }
  return rows;
}

}  // namespace blomers::gui
