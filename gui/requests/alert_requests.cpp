#include "gui/requests/alert_requests.hpp"

#include "gui/remote/parse.hpp"
#include "gui/remote/session_call.hpp"

namespace blomers::gui {
namespace {

/// A silence's subject is a shell pattern, and a job's name is free text.
std::string pattern_for(QString name) {
  for (const QChar special : QStringView(u"\\*?[")) name.replace(special, QString('\\') + special);
  return name.toStdString();
}

QString describe_receivers(const Json& counts) {
  QStringList kinds;
  for (const auto& [key, noun] :
       {std::pair("mail", "mail recipient"), {"webhooks", "webhook"}, {"trap_sinks", "trap sink"}}) {
    if (const int count = count_in(counts, key); count > 0) kinds << counted(count, noun);
  }
  return kinds.isEmpty()
             ? "Alerts are sent to nobody. The scheduler's settings can name mail, webhooks and trap sinks."
             : "Alerts are sent to " + kinds.join(", ") + '.';
}

AlertRules read_rules(const Json& result) {
  AlertRules all{.receivers = describe_receivers(member(result, "receivers"))};
  for (const Json& entry : list_in(result, "rules")) {
    AlertRule rule{text_in(entry, "name"),
                   text_in(entry, "origin"),
                   text_in(entry, "description"),
                   member(entry, "kind") == "threshold",
                   member(entry, "enabled") != false,
                   member(entry, "changed") == true};
    for (const char* key :
         {"metric", "above", "below", "clear", "for", "severity", "nodes", "items", "except"}) {
      if (entry.contains(key)) rule.values.insert(key, text_in(entry, key));
    }
    all.rules.push_back(std::move(rule));
  }
  for (const Json& metric : list_in(result, "metrics"))
    all.metrics.push_back(
        {text_in(metric, "name"), QString("%1 (%2)").arg(text_in(metric, "help"), text_in(metric, "unit"))});
  return all;
}

Result<QString> read_deliveries(const Json& result) {
  QStringList reached;
  QStringList failures;
  for (const Json& delivery : list_in(result, "results")) {
    const QString receiver = text_in(delivery, "kind") + ' ' + text_in(delivery, "receiver");
    const QString error = text_in(delivery, "error");
    (error.isEmpty() ? reached : failures) << (error.isEmpty() ? receiver : receiver + ": " + error);
  }
  const QString success = "A test alert went to " + reached.join(", ") + '.';
  if (!failures.isEmpty()) return {.error = failures.join("; ") + (reached.isEmpty() ? "" : ". " + success)};
  if (reached.isEmpty())
    return {.error = "the scheduler's settings name no mail recipient, webhook or trap sink"};
  return {success};
}

}  // namespace

void fetch_rules(Session& session, Callback<AlertRules> reply) {
  session.call({}, "alerts.rules", {}, read_rules, std::move(reply));
}

void silence_alert(Session& session, const Alert& alert, Seconds length, const QString& reason,
                   Callback<QString> reply) {
  const Json params{{"subject", pattern_for(alert.subject)},
                    {"rule", alert.rule.toStdString()},
                    {"seconds", length.count()},
                    {"reason", reason.toStdString()}};
  const QString done =
      QString("Silenced %1 for %2 until %3.")
          .arg(alert.rule, alert.subject, format_time(session.now() + length.count(), session.now()));
  session.call({}, "alerts.silence", params, say(done), std::move(reply));
}

void lift_silence(Session& session, qint64 id, Callback<QString> reply) {
  session.call({}, "alerts.unsilence", {{"id", id}}, say("The silence has ended."), std::move(reply));
}

void save_rule(Session& session, const AlertRule& rule, bool is_new, Callback<QString> reply) {
  Json params{{"name", rule.name.toStdString()}, {"create", is_new}, {"enabled", rule.enabled}};
  for (const auto& [key, value] : rule.values.asKeyValueRange())
    params[key.toStdString()] = value.toStdString();
  const auto read = [name = rule.name](const Json& saved) -> QString {
    if (member(saved, "enabled") == false) return "The rule " + name + " is off.";
    if (!saved.contains("series")) return "The rule " + name + " is on.";
    return QString("The rule %1 is on, and now watches %2 series.")
        .arg(name, QString::number(count_in(saved, "series")));
  };
  session.call({}, "alerts.set_rule", std::move(params), read, std::move(reply));
}

void remove_rule(Session& session, const QString& name, Callback<QString> reply) {
  const auto read = [name](const Json& result) {
    return QString(result.contains("rule") ? "The rule %1 is as it was before." : "Removed the rule %1.")
        .arg(name);
  };
  session.call({}, "alerts.remove_rule", {{"name", name.toStdString()}}, read, std::move(reply));
}

void send_test_alert(Session& session, const Callback<QString>& reply) {
  session.call({}, "alerts.test", {{"wait", true}}, read_deliveries, flatten(reply));
}

}  // namespace blomers::gui
