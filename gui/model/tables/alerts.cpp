#include "gui/model/tables/alerts.hpp"

#include <QRegularExpression>

namespace blomers::gui {
namespace {

Cell alert_state_cell(const Alert& alert) {
  if (alert.ended) return {alert.closed ? "closed" : "resolved", Tone::absent, 3};
  if (alert.silenced) return {"silenced", Tone::absent, 2};
  return severity_cell(alert.critical);
}

QString without_subject(QString message, const QString& subject) {
  static const QRegularExpression command_hint(R"(; see "blomers explain \d+"$)");
  static const QRegularExpression owner(R"(^of \S+ )");
  message.remove(command_hint);
  if (const QString job = "the job \"" + subject + "\" "; message.startsWith(job))
    return "It " + message.mid(job.size()).remove(owner);
  for (const QString& start : {subject + ": ", subject + " is "}) {
    if (message.startsWith(start)) return capitalised(message.mid(start.size()));
  }
  return message;
}

}  // namespace

Cell alert_message_cell(const Alert& alert) {
  QStringList messages;
  for (const QString& message : alert.messages) messages << without_subject(message, alert.subject);
  const QString count = alert.nodes.size() > 1 ? counted(alert.nodes.size(), "node") + ": " : "";
  return {.text = count + messages.join("; "), .hint = alert.messages.join('\n')};
}

Cell severity_cell(bool critical) {
  return critical ? Cell{"◆ critical", Tone::bad, 0} : Cell{"▲ warning", Tone::warning, 1};
}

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
                     alert_message_cell(alert)}});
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

QStringList rule_titles() {
  return {"Rule", "State", "Severity", "From", "Raises an alert when"};
}

std::vector<Row> rule_rows(const std::vector<AlertRule>& rules) {
  std::vector<Row> rows;
  rows.reserve(rules.size());
  for (const AlertRule& rule : rules) {
    const bool added = rule.origin == "live";
    rows.push_back({rule.name,
                    {{rule.name},
                     rule.enabled ? Cell{"● on", Tone::good} : Cell{"○ off", Tone::absent},
                     {rule.values.value("severity", "—")},
                     {added ? "added" : rule.origin + (rule.changed ? ", changed" : "")},
                     {rule.description}}});
  }
  return rows;
}

}  // namespace blomers::gui
