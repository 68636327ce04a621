#include "db/history/answers/forecasts.hpp"

#include <algorithm>

#include "core/json.hpp"
#include "reports/forecast/samples.hpp"
#include "reports/formats/json.hpp"

namespace blomers::history {
namespace {

constexpr std::size_t most_forecast_series = 16;
constexpr int most_steps = 500;
constexpr Seconds coarse_resolution = tiers[2].step;
constexpr double fine_slots = 576;

std::vector<std::string> main_series(History& history, const std::string& node) {
  const std::vector<reports::Series> all = history.series(node);
  std::vector<std::string> names;
  for (const std::string_view wanted :
       {"cpu.used", "memory.used", "storage.used", "network.receive_bytes_per_second",
        "network.transmit_bytes_per_second"}) {
    const std::size_t most = names.size() + 4;
    for (const reports::Series& series : all) {
      const bool matches = std::string_view(series.name).substr(0, series.name.find(':')) == wanted;
      if (matches && !series.name.ends_with(":lo") && names.size() < most) names.push_back(series.name);
    }
  }
  return names;
}

forecast::Range range_of(reports::Unit unit) {
  if (unit == reports::Unit::share) return {0, 1};
  return unit == reports::Unit::number ? forecast::Range{} : forecast::Range{.lowest = 0};
}

/// Adds the points that end by `until`.
void add_points(forecast::Forecaster& forecaster, const QueryResult& answer, Timestamp until, Timestamp now) {
  std::optional<Timestamp> before;
  for (const Point& point : answer.curves.front().points) {
    const Timestamp end = std::min(point.time + answer.resolution, now);
    if (end > until) break;
    forecaster.add(before && !point.gap ? *before : end - point.aggregate.weight, end, point.aggregate.mean);
    before = end;
  }
}

void write_band(reports::JsonWriter& json, const forecast::Forecast& made) {
  json.key("from").number(unix_seconds(made.from)).key("to").number(unix_seconds(made.to));
  json.key("mean").number(made.mean).key("low").number(made.low).key("high").number(made.high);
}

/// Weeks of a coarse tier show the patterns, and the latest part of a fine one shows the present.
void write_forecast(reports::JsonWriter& json, History& history, Query query,
                    const ForecastRequest& request) {
  const Timestamp now = query.to;
  query.from = now - std::max<Seconds>(std::chrono::days{22}, 12 * request.horizon);
  query.resolution = std::max(coarse_resolution, forecast::step_for(request.horizon / 4, Seconds{0}));
  const QueryResult coarse = history.query(query);
  const Curve& curve = coarse.curves.front();
  Seconds known{0};
  for (const Point& point : curve.points) known += point.aggregate.weight;
  if (known <= Seconds{0}) return;

  const Seconds period = request.horizon / request.steps;
  const Seconds span = std::min({request.horizon, 12 * std::max(period, coarse_resolution), known / 4});
  forecast::Forecaster forecaster(forecast::step_for(span, Seconds{0}), range_of(*curve.unit));
  query.from = period_start(now - fine_slots * forecaster.step(), coarse.resolution);
  query.resolution = forecaster.step();
  add_points(forecaster, coarse, query.from, now);
  add_points(forecaster, history.query(query), now, now);
  const std::optional<forecast::Forecast> whole = forecaster.over(now, now + request.horizon);
  if (!whole) return;

  json.key("unit").text(name_of(*curve.unit)).key("known").number(known.count());
  write_band(json, *whole);
  json.key("points").begin_array();
  for (const forecast::Forecast& point : forecaster.profile(now, period, request.steps)) {
    write_band(json.begin_object(), point);
    json.end_object();
  }
  json.end_array();
}

}  // namespace

ForecastRequest read_forecast_request(const Json& params) {
  ForecastRequest request{string_list_member(params, "series")};
  if (request.series.size() > most_forecast_series)
    refuse_member("series", "at most 16 names from series.list");
  request.horizon = Seconds{optional_member<double>(params, "horizon").value_or(request.horizon.count())};
  if (request.horizon < Seconds{1} || request.horizon > std::chrono::days{30})
    refuse_member("horizon", "from 1 second to 30 days");
  request.steps = optional_member<int>(params, "steps").value_or(request.steps);
  if (request.steps < 1 || request.steps > most_steps) refuse_member("steps", "from 1 to 500");
  return request;
}

std::string forecast_reply(History& history, const reports::NodeIdentity& node,
                           const ForecastRequest& request, Timestamp now) {
  reports::JsonWriter json;
  write_members(json.begin_object(), node);
  json.key("series").begin_array();
  for (const std::string& name : request.series.empty() ? main_series(history, node.id) : request.series) {
    json.begin_object().key("name").text(name);
    write_forecast(json, history, {.node = node.id, .series = {name}, .to = now}, request);
    json.end_object();
  }
  return json.end_array().end_object().take();
}

}  // namespace blomers::history
