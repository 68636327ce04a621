// The calls that a session makes for its views. Its polling is in session.cpp.
#include "gui/remote/parse.hpp"
#include "gui/remote/session_call.hpp"

namespace blomers::gui {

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

}  // namespace blomers::gui
