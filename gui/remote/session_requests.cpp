// What the views ask of a session, as against what it polls.
#include "gui/remote/parse.hpp"
#include "gui/remote/session_thread.hpp"

namespace blomers::gui {
namespace {

/// Three questions in turn: which series the node has, their points, and its events.
void gather_history(Source& source, const std::string& node, const std::vector<const Measure*>& measures,
                    Span span, int points, const Reply<NodeHistory>& reply) {
  const Json range{{"from", span.from}, {"to", span.to}};
  const Reply<std::vector<SeriesHistory>> add_events = [=,
                                                        &source](Answer<std::vector<SeriesHistory>> series) {
    if (!series.value) return reply({.error = series.error});
    const auto read = [found = std::move(*series.value)](const Json& result) {
      return NodeHistory{.series = found, .events = read_events(result)};
    };
    source.ask_node(node, "events", range, read_then(read, reply));
  };
  const Reply<QStringList> add_points = [=, &source](const Answer<QStringList>& known) {
    if (!known.value) return reply({.error = known.error});
    Json params = range;
    params["points"] = points;
    for (const QString& name : series_for(measures, *known.value))
      params["series"].push_back(name.toStdString());
    if (!params.contains("series")) return reply({NodeHistory{}});
    source.ask_node(node, "history", params, read_then(read_history, add_events));
  };
  source.ask_node(node, "series.list", Json(), read_then(read_series_names, add_points));
}

bool read_consent(const Json& /*result*/) {
  return true;
}

/// A silence's subject is a shell pattern, and a job's name is free text.
std::string pattern_for(QString name) {
  for (const QChar special : QStringView(u"\\*?[")) name.replace(special, QString('\\') + special);
  return name.toStdString();
}

}  // namespace

void Session::find_software(const QString& wanted, Reply<QSet<QString>> reply) {
  network_->run([text = wanted.toStdString(), deliver = on_this_thread(std::move(reply))](Source& source) {
    source.list_nodes(text, [deliver](const Answer<std::vector<Node>>& nodes) {
      if (!nodes.value) return deliver({.error = nodes.error});
      QSet<QString> ids;
      for (const Node& node : *nodes.value) ids.insert(node.id);
      deliver({ids});
    });
  });
}

void Session::fetch_detail(const QString& node, Reply<NodeDetail> reply) {
  ask(node, "snapshot", {}, read_detail, std::move(reply));
}

void Session::fetch_statistics(const QString& node, Reply<QMap<QString, QString>> reply) {
  ask(node, "statistics", {{"format", "xml"}}, read_statistics, std::move(reply));
}

void Session::fetch_history(const QString& node, std::vector<const Measure*> measures, Span span, int points,
                            Reply<NodeHistory> reply) {
  network_->run([id = node.toStdString(), measures = std::move(measures), span, points,
                 deliver = on_this_thread(std::move(reply))](Source& source) {
    gather_history(source, id, measures, span, points, deliver);
  });
}

void Session::fetch_forecast(const QString& node, const QStringList& series, Seconds horizon,
                             Reply<std::vector<SeriesHistory>> reply) {
  constexpr int steps = 48;
  Json params{{"horizon", horizon.count()}, {"steps", steps}};
  for (const QString& name : series) params["series"].push_back(name.toStdString());
  ask(node, "forecast", std::move(params), read_forecast, std::move(reply));
}

void Session::fetch_settings(const QString& node, Reply<std::vector<Setting>> reply) {
  ask(node, "settings.get", {}, read_settings, std::move(reply));
}

void Session::change_settings(const QString& node, const SettingChanges& changes,
                              Reply<std::vector<Setting>> reply) {
  Json settings = Json::object();
  for (const auto& [key, value] : changes.asKeyValueRange())
    settings[key.toStdString()] = value ? Json(value->toStdString()) : Json();
  ask(node, "settings.set", {{"settings", settings}}, read_settings, std::move(reply));
}

void Session::open_job_file(const QString& path, Reply<JobFile> reply) {
  std::ignore = file_readers_.submit(
      [path, now = clock_.utc(), deliver = on_this_thread(std::move(reply))](const std::stop_token&) {
        try {
          deliver({read_job_file(path, now)});
        } catch (const std::exception& fault) {
          deliver({.error = to_qt(fault.what())});
        }
      });
}

void Session::preview(const JobFile& file, Reply<Preview> reply) {
  ask({}, "plan.preview", *file.params, read_preview, std::move(reply));
}

void Session::submit(const JobFile& file, Reply<QStringList> reply) {
  Json params = *file.params;
  params["directory"] = file.folder;
  params["key"] = file.key;
  const auto read_names = [](const Json& result) {
    QStringList names;
    for (const Json& job : list_in(result, "jobs")) names << text_in(job, "name");
    return names;
  };
  ask({}, "jobs.submit", std::move(params), read_names, std::move(reply));
}

void Session::change_job(const QString& verb, qint64 job, Reply<QString> reply) {
  const auto read_name = [](const Json& result) { return text_in(result, "name"); };
  ask({}, "jobs." + verb.toStdString(), {{"job", job}}, read_name, std::move(reply));
}

void Session::fetch_runs(qint64 job, Reply<std::vector<TaskRun>> reply) {
  ask({}, "jobs.get", {{"job", job}}, read_runs, std::move(reply));
}

void Session::read_output(const QString& job, const TaskRun& run, Reply<QString> reply) {
  std::ignore = file_readers_.submit([job, run, deliver = on_this_thread(std::move(reply))](
                                         const std::stop_token&) { deliver({output_of(job, run)}); });
}

void Session::fetch_community(Reply<Federation> reply) {
  ask({}, "sites.list", {}, read_community, std::move(reply));
}

void Session::explain(const QString& job, const QString& task, Reply<QString> reply) {
  Json params{{"job", job.toStdString()}};
  if (!task.isEmpty()) params["task"] = task.toStdString();
  ask({}, "jobs.explain", std::move(params), read_explanation, std::move(reply));
}

void Session::fetch_alerts(Reply<Alerts> reply) {
  ask({}, "alerts.list", {}, read_alerts, std::move(reply));
}

void Session::silence(const Alert& alert, Seconds length, const QString& reason, Reply<bool> reply) {
  const Json params{{"subject", pattern_for(alert.subject)},
                    {"rule", alert.rule.toStdString()},
                    {"seconds", length.count()},
                    {"reason", reason.toStdString()}};
  ask({}, "alerts.silence", params, read_consent, std::move(reply));
}

void Session::lift_silence(qint64 id, Reply<bool> reply) {
  ask({}, "alerts.unsilence", {{"id", id}}, read_consent, std::move(reply));
}

}  // namespace blomers::gui
