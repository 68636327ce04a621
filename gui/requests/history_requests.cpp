#include "gui/requests/history_requests.hpp"

#include "gui/remote/parse.hpp"
#include "gui/remote/session_call.hpp"
#include "reports/formats/event_json.hpp"
#include "reports/top_events.hpp"

namespace blomers::gui {
namespace {

/// The calls that make one node's history, in turn: which series it has, which of too many are the highest,
/// their points, and its events.
struct HistoryRequest : std::enable_shared_from_this<HistoryRequest> {
  HistoryRequest(Session& asked, QString id) : session(asked), node(std::move(id)) {}

  /// Passes the result to `next`, or ends the request with the error.
  template <class Value, class Read, class Next>
  void call(const std::string& method, Json params, Read read, const Next& next) {
    session.call<Value>(
        node, method, std::move(params), read, [self = shared_from_this(), next](Result<Value> result) {
          result.value ? next(*std::move(result.value)) : self->reply({.error = result.error});
        });
  }

  Json range() const { return {{"from", span.from}, {"to", span.to}}; }

  Json points_of(const QStringList& series, int count) const {
    Json params = range();
    params["points"] = count;
    for (const QString& name : series) params["series"].push_back(name.toStdString());
    return params;
  }

  void list_series() {
    constexpr qsizetype most_ranked = 8 * most_series_in_a_request;
    const auto read = [](const Json& result) { return names_in(result, "series"); };
    call<QStringList>("series.list", {}, read, [this](QStringList known) {
      history.known = std::move(known);
      rank(series_to_rank(selections, history.known).mid(0, most_ranked));
    });
  }

  void rank(const QStringList& unranked) {
    if (unranked.isEmpty()) return fetch_points();
    const auto note_peaks = [this, unranked](const std::vector<SeriesHistory>& all) {
      for (const SeriesHistory& series : all) {
        for (const Point& point : series.points)
          peaks[series.name] = std::max(peaks[series.name], point.maximum);
      }
      rank(unranked.mid(most_series_in_a_request));
    };
    constexpr int coarse_points = 10;
    call<std::vector<SeriesHistory>>("history",
                                     points_of(unranked.mid(0, most_series_in_a_request), coarse_points),
                                     read_history, note_peaks);
  }

  void fetch_points() {
    const QStringList series = series_for(selections, history.known, peaks);
    if (series.isEmpty()) return reply({std::move(history)});
    call<std::vector<SeriesHistory>>("history", points_of(series, points), read_history,
                                     [this](std::vector<SeriesHistory> found) {
                                       history.series = std::move(found);
                                       fetch_events();
                                     });
  }

  void fetch_events() {
    call<std::vector<NodeEvent>>("events", range(), read_events, [this](std::vector<NodeEvent> events) {
      history.events = std::move(events);
      reply({std::move(history)});
    });
  }

  Session& session;
  QString node;
  std::vector<Selection> selections;
  Span span;
  int points = 0;
  Callback<NodeHistory> reply;
  Peaks peaks;
  NodeHistory history;
};

Allocation read_allocation(const Json& parts) {
  Allocation allocation{};
  std::ranges::transform(allocation_parts, allocation.begin(),
                         [&](const char* part) { return number_in(parts, part).value_or(0); });
  return allocation;
}

PoolUse read_pool_use(const Json& result) {
  constexpr std::array keys{"cores", "memory", "disk", "gpus"};
  const double resolution = number_in(result, "resolution").value_or(0);
  PoolUse all = empty_pool_use();
  for (std::size_t index = 0; index < keys.size(); ++index) {
    ResourceUse& use = all.at(index);
    use.now = read_allocation(member(member(result, "now"), keys.at(index)));
    for (const Json& point : list_in(result, "points")) {
      const auto time = required_member<double>(point, "time");
      if (!use.past.empty() && member(point, "gap") != true) use.past.back().time.to = time;
      use.past.push_back({{time, time + resolution}, read_allocation(member(point, keys.at(index)))});
    }
    constexpr double sampling_delay = 30;
    if (!use.past.empty()) use.past.back().time.to += sampling_delay;
  }
  return all;
}

}  // namespace

void fetch_history(Session& session, const QString& node, std::vector<Selection> selections, Span span,
                   int points, Callback<NodeHistory> reply) {
  const auto request = std::make_shared<HistoryRequest>(session, node);
  request->selections = std::move(selections);
  request->span = span;
  request->points = points;
  request->reply = std::move(reply);
  request->list_series();
}

void fetch_forecast(Session& session, const QString& node, const QStringList& series, Seconds horizon,
                    Callback<std::vector<SeriesHistory>> reply) {
  constexpr int steps = 48;
  Json params{{"horizon", horizon.count()}, {"steps", steps}};
  for (const QString& name : series) params["series"].push_back(name.toStdString());
  session.call(node, "forecast", std::move(params), read_forecast, std::move(reply));
}

void fetch_past_activity(Session& session, const QString& node, Span period, Callback<Activity> reply) {
  const Json params{{"kind", "top"},
                    {"from", std::max(0.0, period.from - reports::top_lookback.count())},
                    {"to", period.to + reports::top_lookahead.count()}};
  const auto read = [period](const Json& result) -> Activity {
    const std::vector<reports::Event> events = reports::read_events(result);
    const reports::Event* const busiest =
        reports::busiest_between(events, from_unix_seconds(period.from), from_unix_seconds(period.to));
    if (busiest == nullptr) return {.notice = "No processes were recorded for that time."};
    return {unix_seconds(busiest->time), *busiest->top};
  };
  session.call(node, "events", params, read, std::move(reply));
}

void fetch_pool_use(Session& session, Span span, Callback<PoolUse> reply) {
  constexpr int points = 120;
  session.call({}, "pool.use", {{"from", span.from}, {"to", span.to}, {"points", points}}, read_pool_use,
               std::move(reply));
}

}  // namespace blomers::gui
