#include "db/history/answers/answers.hpp"

#include <fmt/core.h>

#include <array>

#include "core/json.hpp"
#include "db/history/answers/forecasts.hpp"
#include "reports/formats/event_json.hpp"
#include "reports/formats/json.hpp"

namespace blomers::history {
namespace {

using reports::JsonWriter;

/// A negative time counts back from now.
std::optional<Timestamp> chosen_time(const Json& params, std::string_view key, Timestamp now) {
  const auto seconds = number_member_between(params, key, -1e11, 1e11);
  if (!seconds) return std::nullopt;
  return *seconds < 0 ? now + Seconds{*seconds} : from_unix_seconds(*seconds);
}

void write_point(JsonWriter& json, const Point& point) {
  json.begin_object().key("time").number(unix_seconds(point.time));
  json.key("count").whole(point.aggregate.count).key("mean").number(point.aggregate.mean);
  json.key("minimum").number(point.aggregate.minimum).key("maximum").number(point.aggregate.maximum);
  if (point.gap) json.key("gap").flag(true);
  json.end_object();
}

std::string series_reply(std::span<const reports::Series> series) {
  JsonWriter json;
  json.begin_object().key("series").begin_array();
  for (const reports::Series& entry : series) {
    write_members(json.begin_object(), entry);
    json.key("resource").text(reports::split_series_name(entry.name).resource).end_object();
  }
  return json.end_array().end_object().take();
}

std::string history_reply(const reports::NodeIdentity& node, const Query& query, const QueryResult& answer) {
  JsonWriter json;
  write_members(json.begin_object(), node);
  json.key("from").number(unix_seconds(query.from)).key("to").number(unix_seconds(query.to));
  json.key("resolution").number(answer.resolution.count()).key("series").begin_array();
  for (const Curve& curve : answer.curves) {
    json.begin_object().key("name").text(curve.name);
    if (curve.unit) json.key("unit").text(name_of(*curve.unit));
    json.key("points").begin_array();
    for (const Point& point : curve.points) write_point(json, point);
    json.end_array().end_object();
  }
  return json.end_array().end_object().take();
}

std::string events_reply(const reports::NodeIdentity& node, std::vector<reports::Event> events) {
  JsonWriter json;
  json.begin_object().key("events").begin_array();
  for (reports::Event& event : events) {
    event.node = node.name;
    write_json(json, event);
  }
  return json.end_array().end_object().take();
}

Answer prepare_series(const Json& /*params*/, const reports::NodeIdentity& node, Timestamp /*now*/) {
  return [id = node.id](History& history) { return series_reply(history.series(id)); };
}

Answer prepare_history(const Json& params, const reports::NodeIdentity& node, Timestamp now) {
  std::vector<std::string> series = string_list_member(params, "series");
  if (series.empty() || series.size() > most_series)
    refuse_member("series", fmt::format("a list of 1 to {} names from series.list", most_series));
  Query query = read_range(params, now);
  query.node = node.id;
  query.series = std::move(series);
  return [node, query](History& history) { return history_reply(node, query, history.query(query)); };
}

Answer prepare_forecast(const Json& params, const reports::NodeIdentity& node, Timestamp now) {
  return [node, now, request = read_forecast_request(params)](History& history) {
    return forecast_reply(history, node, request, now);
  };
}

Answer prepare_events(const Json& params, const reports::NodeIdentity& node, Timestamp now) {
  const Timestamp from = chosen_time(params, "from", now).value_or(Timestamp{});
  const Timestamp to = chosen_time(params, "to", now).value_or(Timestamp::max());
  return [node, from, to, choice = reports::read_event_choice(params)](History& history) {
    return events_reply(node, history.events(node.id, from, to, choice));
  };
}

constexpr std::array history_methods{
    Method{"series.list", "node", prepare_series},
    Method{"history", "node series from to resolution points", prepare_history},
    Method{"forecast", "node series horizon steps", prepare_forecast},
    Method{"events", "node from to kind", prepare_events}};

}  // namespace

std::span<const Method> methods() {
  return history_methods;
}

Query read_range(const Json& params, Timestamp now) {
  Query query;
  query.to = chosen_time(params, "to", now).value_or(now);
  query.from = chosen_time(params, "from", now).value_or(query.to - std::chrono::hours{1});
  if (query.from > query.to) refuse_member("from", "no later than \"to\"");
  if (const auto seconds = number_member_between(params, "resolution", 0.001, 1e10))
    query.resolution = Seconds{*seconds};
  if (const auto points = number_member_between(params, "points", 1, 1e9))
    query.points = static_cast<std::size_t>(*points);
  return query;
}

}  // namespace blomers::history
