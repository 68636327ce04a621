// The calls that a session makes for its views. Its polling is in session.cpp.
#include "gui/remote/parse.hpp"
#include "gui/remote/session_call.hpp"

namespace blomers::gui {
namespace {

/// Three calls in turn: which series the node has, their points, and its events.
void fetch_node_history(Source& source, const std::string& node, const std::vector<const Measure*>& measures,
                        Span span, int points, const Callback<NodeHistory>& reply) {
  const Json range{{"from", span.from}, {"to", span.to}};
  const Callback<std::vector<SeriesHistory>> add_events =
      [=, &source](Result<std::vector<SeriesHistory>> series) {
        if (!series.value) return reply({.error = series.error});
        const auto read = [found = std::move(*series.value)](const Json& result) {
          return NodeHistory{.series = found, .events = read_events(result)};
        };
        source.call_node(node, "events", range, read_then(read, reply));
      };
  const Callback<QStringList> add_points = [=, &source](const Result<QStringList>& known) {
    if (!known.value) return reply({.error = known.error});
    Json params = range;
    params["points"] = points;
    for (const QString& name : series_for(measures, *known.value))
      params["series"].push_back(name.toStdString());
    if (!params.contains("series")) return reply({NodeHistory{}});
    source.call_node(node, "history", params, read_then(read_history, add_events));
  };
  const auto read_names = [](const Json& result) { return names_in(result, "series"); };
  source.call_node(node, "series.list", Json(), read_then(read_names, add_points));
}

bool read_success(const Json& /*result*/) {
  return true;
}

/// A silence's subject is a shell pattern, and a job's name is free text.
std::string pattern_for(QString name) {
  for (const QChar special : QStringView(u"\\*?[")) name.replace(special, QString('\\') + special);
  return name.toStdString();
}

}  // namespace

void Session::find_software(const QString& wanted, Callback<QSet<QString>> reply) {
  network_->run([text = wanted.toStdString(), deliver = on_gui_thread(std::move(reply))](Source& source) {
    source.list_nodes(text, [deliver](const Result<std::vector<Node>>& nodes) {
      if (!nodes.value) return deliver({.error = nodes.error});
      QSet<QString> ids;
      for (const Node& node : *nodes.value) ids.insert(node.id);
      deliver({ids});
    });
  });
}

void Session::fetch_detail(const QString& node, Callback<NodeDetail> reply) {
  call(node, "snapshot", {}, read_detail, std::move(reply));
}

void Session::fetch_statistics(const QString& node, Callback<QMap<QString, QString>> reply) {
  call(node, "statistics", {{"format", "xml"}}, read_statistics, std::move(reply));
}

void Session::fetch_history(const QString& node, std::vector<const Measure*> measures, Span span, int points,
                            Callback<NodeHistory> reply) {
  network_->run([id = node.toStdString(), measures = std::move(measures), span, points,
                 deliver = on_gui_thread(std::move(reply))](Source& source) {
    fetch_node_history(source, id, measures, span, points, deliver);
  });
}

void Session::fetch_forecast(const QString& node, const QStringList& series, Seconds horizon,
                             Callback<std::vector<SeriesHistory>> reply) {
  constexpr int steps = 48;
  Json params{{"horizon", horizon.count()}, {"steps", steps}};
  for (const QString& name : series) params["series"].push_back(name.toStdString());
  call(node, "forecast", std::move(params), read_forecast, std::move(reply));
}

void Session::fetch_settings(const QString& node, Callback<std::vector<Setting>> reply) {
  call(node, "settings.get", {}, read_settings, std::move(reply));
}

void Session::change_settings(const QString& node, const SettingChanges& changes,
                              Callback<std::vector<Setting>> reply) {
  Json settings = Json::object();
  for (const auto& [key, value] : changes.asKeyValueRange())
    settings[key.toStdString()] = value ? Json(value->toStdString()) : Json();
  call(node, "settings.set", {{"settings", settings}}, read_settings, std::move(reply));
}

void Session::fetch_federation(Callback<Federation> reply) {
  call({}, "sites.list", {}, read_federation, std::move(reply));
}

void Session::fetch_alerts(Callback<Alerts> reply) {
  call({}, "alerts.list", {}, read_alerts, std::move(reply));
}

void Session::silence(const Alert& alert, Seconds length, const QString& reason, Callback<bool> reply) {
  const Json params{{"subject", pattern_for(alert.subject)},
                    {"rule", alert.rule.toStdString()},
                    {"seconds", length.count()},
                    {"reason", reason.toStdString()}};
  call({}, "alerts.silence", params, read_success, std::move(reply));
}

void Session::lift_silence(qint64 id, Callback<bool> reply) {
  call({}, "alerts.unsilence", {{"id", id}}, read_success, std::move(reply));
}

}  // namespace blomers::gui
