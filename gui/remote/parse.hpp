// Reads the services' JSON into the window's own types. Each throws an InputError at a wrong type.
#pragma once

#include <QMap>

#include "core/json_fwd.hpp"
#include "gui/model/access.hpp"
#include "gui/model/measures.hpp"
#include "gui/model/tables/alerts.hpp"
#include "gui/model/tables/federation.hpp"
#include "gui/model/tables/schedule.hpp"
#include "gui/model/tables/settings_model.hpp"
#include "gui/remote/results.hpp"

namespace blomers::gui {

/// A member that is text, or nothing.
QString text_in(const Json& object, std::string_view key);
std::optional<double> number_in(const Json& object, std::string_view key);
/// A member that is a list, or null, which is empty too.
const Json& list_in(const Json& object, std::string_view key);
QStringList texts_in(const Json& object, std::string_view key);
/// The names of the objects in a list.
QStringList names_in(const Json& object, std::string_view key);
/// 0 if it is missing.
int count_in(const Json& object, std::string_view key);
Status status_in(const Json& report);

/// A reader that ignores the result, and gives `message`.
inline auto say(const QString& message) {
  return [message](const Json& /*result*/) { return message; };
}

// From a scheduler.
std::vector<Node> read_nodes(const Json& result);
QueuedJob read_job(const Json& job);
JobList read_queue(const Json& result);
Search read_search(const Json& result);
SharedPast read_past(const Json& result);
Federation read_federation(const Json& result);
Alerts read_alerts(const Json& result);
/// Without its standby.
ServiceInfo read_service_info(const Json& result);
Standby read_standby(const Json& result);

// From an agent.
Node read_snapshot_node(const Json& snapshot);
NodeDetail read_detail(const Json& snapshot);
std::vector<SeriesHistory> read_history(const Json& result);
/// A point's minimum and maximum are the ends of the forecast's interval.
std::vector<SeriesHistory> read_forecast(const Json& result);
std::vector<NodeEvent> read_events(const Json& result);
/// XML documents by resource.
QMap<QString, QString> read_statistics(const Json& result);
std::vector<Setting> read_settings(const Json& result);

}  // namespace blomers::gui
