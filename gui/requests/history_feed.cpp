#include "gui/requests/history_feed.hpp"

#include <algorithm>
#include <cmath>

#include "gui/requests/history_requests.hpp"

namespace blomers::gui {
namespace {

constexpr int points_in_a_curve = 500;

}  // namespace

HistoryFeed::HistoryFeed(Session& session, Timeline& timeline) : session_(session), timeline_(timeline) {
  pause_.setSingleShot(true);
  pause_.setInterval(80);
  connect(&pause_, &QTimer::timeout, this, &HistoryFeed::fetch_what_is_due);
  connect(&timeline, &Timeline::moved, this, [this] {
    if (!pause_.isActive()) pause_.start();
  });
  connect(&timeline, &Timeline::moved_by_user, this, [this] { seeking_start_ = false; });
  connect(&session, &Session::opened, this, [this] {
    entries_.clear();
    set_nodes({});
  });
  connect(&session, &Session::ticked, this, [this] {
    for (auto& [id, entry] : entries_) {
      if (!entry.history.error.isEmpty()) entry.fetched.reset();
    }
    timeline_.advance(session_.now());
    fetch_what_is_due();
  });
}

void HistoryFeed::set_nodes(const QStringList& ids) {
  const bool recounted = std::exchange(ids_, ids).size() != ids.size();
  std::erase_if(entries_, [&](const auto& entry) { return !ids.contains(entry.first); });
  for (const QString& id : ids) entries_.try_emplace(id);
  if (recounted) invalidate();  // nodes share the room of a chart
  fetch_what_is_due();
  Q_EMIT changed();
}

void HistoryFeed::set_selections(std::vector<Selection> selections) {
  selections_ = std::move(selections);
  invalidate();
  fetch_what_is_due();
  Q_EMIT changed();
}

void HistoryFeed::invalidate() {
  for (Selection& selection : selections_) selection.nodes = std::max(1, static_cast<int>(ids_.size()));
  ++version_;
  for (auto& [id, entry] : entries_) {
    entry.fetched = entry.forecast_span = std::nullopt;
    entry.history.forecasts.clear();
    entry.history.forecast_error.clear();
  }
}

void HistoryFeed::set_active(bool active) {
  active_ = active;
  fetch_what_is_due();
}

void HistoryFeed::show_all() {
  seeking_start_ = true;
  timeline_.follow(Timeline::longest, session_.now());
}

std::vector<const NodeHistory*> HistoryFeed::histories() const {
  std::vector<const NodeHistory*> all;
  for (const QString& id : ids_) all.push_back(&entries_.at(id).history);
  return all;
}

bool HistoryFeed::complete() const {
  return std::ranges::none_of(
      entries_, [this](const auto& entry) { return is_due(entry.second) || entry.second.forecast_pending; });
}

bool HistoryFeed::is_due(const Entry& entry) const {
  if (!entry.fetched) return true;
  const Span span = timeline_.span();
  // Until the span has moved by a period there is little new to draw, however long the span is.
  const double period = span.length() / points_in_a_curve;
  const double slack = timeline_.live() ? std::min(period, 60.0) : period / 10;
  return std::abs(span.from - entry.fetched->from) > slack || std::abs(span.to - entry.fetched->to) > slack;
}

void HistoryFeed::fetch_what_is_due() {
  if (!active_ || !session_.access().online()) return;
  for (auto& [id, entry] : entries_) {
    if (entry.pending || !is_due(entry)) continue;
    entry.pending = true;
    fetch_history(session_, id, selections_, timeline_.span(), points_in_a_curve,
                  [this, node = id, span = timeline_.span(), version = version_](Result<NodeHistory> result) {
                    receive(node, span, version, std::move(result));
                  });
  }
}

void HistoryFeed::receive(const QString& id, Span span, int version, Result<NodeHistory> result) {
  const auto found = entries_.find(id);
  if (found == entries_.end()) return;
  Entry& entry = found->second;
  entry.pending = false;
  if (version == version_) entry.fetched = span;
  if (result.value) {
    entry.history.series = std::move(result.value->series);
    entry.history.events = std::move(result.value->events);
    entry.history.known = std::move(result.value->known);
    if (version == version_) refresh_forecast(id, entry);
  }
  entry.history.error = result.error;
  entry.history.id = id;
  entry.history.fresh.clear();
  if (const Node* node = session_.find_node(id)) {
    entry.history.node = node->name;
    for (const char* resource : {"cpu", "memory", "network", "storage", "gpu", "watch", "system"}) {
      if (node->is_fresh(resource)) entry.history.fresh << resource;
    }
  }
  if (seeking_start_ && timeline_.live() && complete()) narrow_to_records();
  Q_EMIT changed();
  fetch_what_is_due();
}

// A forecast costs far more than a history does, so one serves for a minute if it reaches far enough.
void HistoryFeed::refresh_forecast(const QString& id, Entry& entry) {
  constexpr double lifetime = 60;
  constexpr double farthest = 7 * 86400;
  constexpr qsizetype most_series = 16;  // an agent's limit; the first of each chart come first
  const double now = session_.now();
  const double horizon = std::min(timeline_.span().to - now + lifetime, farthest);
  if (timeline_.ahead() == 0 || horizon <= lifetime || entry.forecast_pending) return;
  if (entry.forecast_span && now < entry.forecast_span->from + lifetime &&
      std::abs(horizon / entry.forecast_span->length() - 1) < 0.1)
    return;
  QStringList names;
  for (const SeriesHistory& series : entry.history.series) {
    if (!series.points.empty() && !series.name.endsWith(".interval")) names << series.name;
  }
  if (names.isEmpty()) return;
  names = names.mid(0, most_series);
  entry.forecast_span = {now, now + horizon};
  entry.forecast_pending = true;
  fetch_forecast(session_, id, names, Seconds{horizon},
                 [this, id, version = version_](const Result<std::vector<SeriesHistory>>& result) {
                   const auto found = entries_.find(id);
                   if (found == entries_.end()) return;
                   found->second.forecast_pending = false;
                   if (version == version_) {
                     found->second.history.forecasts = result.value.value_or(std::vector<SeriesHistory>());
                     found->second.history.forecast_error = result.error;
                   }
                   refresh_forecast(id, found->second);
                   Q_EMIT changed();
                 });
}

// The first point says where the records start only to within its period, so this takes a few rounds.
void HistoryFeed::narrow_to_records() {
  constexpr double shortest_view = 60;
  const Span span{timeline_.span().from, timeline_.latest()};
  double start = span.to - shortest_view;
  for (const auto& [id, entry] : entries_) {
    for (const SeriesHistory& series : entry.history.series) {
      if (!series.points.empty()) start = std::min(start, series.points.front().time);
    }
  }
  seeking_start_ = start > span.from + span.length() / 20;
  if (seeking_start_) timeline_.follow(span.to - start, span.to);
}

}  // namespace blomers::gui
