#include "scheduler/history/hole_filling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "core/json.hpp"
#include "reports/formats/event_json.hpp"

namespace blomers::service {
namespace {

using history::Hole;

constexpr double points_in_answer = 2000;
/// An answer with more events than this is followed by a question about a shorter time.
constexpr std::size_t events_in_answer = 200;
constexpr std::size_t points_like_an_event = 10;
constexpr Seconds millisecond{0.001};
/// More than an adaptive interval ever is.
constexpr Seconds longest_usual_interval{130};

/// The older a time, the more coarsely it is fetched. `keep` is the age up to which a step is used, and is
/// less than that up to which an agent has it.
constexpr std::array<history::Tier, 5> filling_steps{{{Seconds{1}, std::chrono::minutes{10}},
                                                      {Seconds{10}, std::chrono::hours{5}},
                                                      {std::chrono::minutes{1}, std::chrono::days{1}},
                                                      {std::chrono::minutes{10}, std::chrono::days{7}},
                                                      history::tiers.back()}};

struct Stretch {
  Timestamp from;
  Seconds step;
};

/// The next `periods` or fewer before `to`. It starts with a whole period of the stretch that follows it.
Stretch stretch_before(Timestamp to, double periods, Timestamp now) {
  std::size_t at = 0;
  while (at + 1 < filling_steps.size() && now - to >= filling_steps.at(at).keep) ++at;
  const auto [step, keep] = filling_steps.at(at);
  const Timestamp from = history::period_start(to - periods * step, step);
  if (now - from < keep || at + 1 == filling_steps.size()) return {from, step};
  return {history::period_start(now - keep, filling_steps.at(at + 1).step), step};
}

/// The points of several series that start at one time.
struct FetchedPeriod {
  std::vector<history::Aggregate> aggregates;
  bool follows_gap = true;  ///< no series was measured without a break since its point before
};

std::optional<double> finite_member(const Json& object, std::string_view key) {
  const Json& value = member(object, key);
  return value.is_number() && std::isfinite(value.get<double>()) ? std::optional(value.get<double>())
                                                                 : std::nullopt;
}

void add_fetched_points(std::map<Timestamp, FetchedPeriod>& periods, const Json& points, std::size_t column,
                        std::size_t columns) {
  bool is_first = true;
  for (const Json& point : points) {
    const std::optional<double> time = finite_member(point, "time");
    const std::optional<double> mean = finite_member(point, "mean");
    if (!time || !mean) continue;
    FetchedPeriod& period = periods[from_unix_seconds(*time)];
    period.aggregates.resize(columns);
    period.aggregates[column] = {
        .count = std::llround(std::clamp(finite_member(point, "count").value_or(1), 1.0, 1e9)),
        .mean = *mean,
        .minimum = std::min(*mean, finite_member(point, "minimum").value_or(*mean)),
        .maximum = std::max(*mean, finite_member(point, "maximum").value_or(*mean))};
    if (!std::exchange(is_first, false) && member(point, "gap") != true) period.follows_gap = false;
  }
}

history::Period weighted_period(std::vector<history::Aggregate> aggregates, Timestamp last, Seconds weight) {
  history::Period period{last, 0, std::max(weight, millisecond), std::move(aggregates)};
  for (history::Aggregate& aggregate : period.aggregates) {
    aggregate.weight = period.weight;
    period.count = std::max(period.count, aggregate.count);
  }
  return period;
}

}  // namespace

std::string_view HoleFilling::method() const {
  return hole_.kind == Hole::Kind::samples ? "history" : "events";
}

Json HoleFilling::next_request(const reports::Columns& columns, Seconds interval, Timestamp now) {
  if (hole_.kind == Hole::Kind::samples) {
    if (first_column_ == 0) columns_ = columns;
    return request_samples(interval, now);
  }
  asked_from_ = std::max(hole_.from, hole_.to - window_);
  Json params{{"node", hole_.node}, {"from", std::max(0.0, unix_seconds(asked_from_))}};
  // The hole's end is by our clock, and the agent's may be ahead.
  if (!is_first_request_) params["to"] = std::max(0.0, unix_seconds(hole_.to));
  if (hole_.kind == Hole::Kind::top_events) params["kind"] = "top";
  return params;
}

Json HoleFilling::request_samples(Seconds interval, Timestamp now) {
  Json params{{"node", hole_.node}, {"to", std::max(0.0, unix_seconds(hole_.to - 2 * millisecond))}};
  // A new node's hole is a year long. One look at the whole of it saves asking for months of nothing.
  asks_for_oldest_ = is_first_request_ && hole_.to - hole_.from > std::chrono::hours{1};
  if (asks_for_oldest_) {
    params["series"] = Json::array({fmt::format("{}.interval", name_of(hole_.resource))});
    params["from"] = std::max(0.0, unix_seconds(hole_.from));
    params["points"] = 500;
    return params;
  }
  if (first_column_ == 0) {
    const auto series = static_cast<double>(std::min(columns_->size(), history::most_series));
    const Stretch stretch = stretch_before(hole_.to, points_in_answer / series, now);
    resolution_ = stretch.step;
    asked_from_ = std::max(hole_.from, stretch.from);
  }
  const std::size_t end = std::min(columns_->size(), first_column_ + history::most_series);
  for (std::size_t column = first_column_; column < end; ++column)
    params["series"].push_back((*columns_)[column].name);
  // The point before the first tells whether measuring had stopped.
  const Seconds margin = std::max({longest_usual_interval, 1.1 * interval, resolution_});
  params["from"] = std::max(0.0, unix_seconds(asked_from_ - margin));
  params["resolution"] = resolution_.count();
  return params;
}

std::size_t HoleFilling::take(const Json& answer, CopyBatch& batch) {
  is_first_request_ = false;
  std::size_t size = 0;
  if (hole_.kind == Hole::Kind::samples) {
    size = asks_for_oldest_ ? take_oldest(answer) : take_samples(answer, batch);
  } else {
    size = take_events(answer, batch);
  }
  batch.narrowed_holes.push_back(hole_);
  return size;
}

void HoleFilling::give_up(CopyBatch& batch) {
  hole_.to = hole_.from;
  batch.narrowed_holes.push_back(hole_);
}

std::size_t HoleFilling::take_oldest(const Json& answer) {
  std::map<Timestamp, FetchedPeriod> periods;
  for (const Json& series : member(answer, "series"))
    add_fetched_points(periods, member(series, "points"), 0, 1);
  hole_.from = periods.empty() ? hole_.to : std::max(hole_.from, periods.begin()->first - millisecond);
  return periods.size();
}

std::size_t HoleFilling::take_samples(const Json& answer, CopyBatch& batch) {
  const std::span<const reports::Series> asked = std::span(*columns_).subspan(
      first_column_, std::min(columns_->size() - first_column_, history::most_series));
  std::map<Timestamp, FetchedPeriod> periods;
  for (const Json& series : member(answer, "series")) {
    const auto column = std::ranges::find_if(
        asked, [&](const reports::Series& each) { return member(series, "name") == each.name; });
    if (column == asked.end()) continue;
    add_fetched_points(periods, member(series, "points"), column - asked.begin(), asked.size());
  }
  // The agent may no longer have that time as finely as was asked.
  const Seconds step = std::clamp(Seconds{finite_member(answer, "resolution").value_or(0)}, resolution_,
                                  Seconds{std::chrono::days{366}});
  const Timestamp from = std::max(hole_.from, history::period_start(asked_from_, step));

  // Any tier but the raw one has room for the minimum and the maximum.
  history::BlockWriter writer(
      {0, hole_.node, hole_.resource, 1,
       asked.size() == columns_->size()
           ? columns_
           : std::make_shared<const std::vector<reports::Series>>(asked.begin(), asked.end())});
  Timestamp measured_to;
  for (auto& [start, fetched] : periods) {
    if (start >= hole_.to) break;
    // When in its period the last sample came is not known.
    const Timestamp last = std::min(start + step, hole_.to) - millisecond;
    if (start >= from && start > hole_.from) {
      writer.append(weighted_period(std::move(fetched.aggregates), last,
                                    last - (fetched.follows_gap ? start : measured_to)));
    }
    measured_to = start > hole_.from ? last : std::min(last, hole_.from);
  }
  if (!writer.block().bytes.empty()) batch.samples.push_back(writer.block());

  first_column_ += asked.size();
  if (first_column_ == columns_->size()) {
    first_column_ = 0;
    hole_.to = from;
  }
  return periods.size() * asked.size();
}

std::size_t HoleFilling::take_events(const Json& answer, CopyBatch& batch) {
  std::vector<reports::Event> events = reports::read_events(answer);
  // An answer has only the latest of its range. Those of the oldest moment in it come again, and are known.
  const bool was_cut = member(answer, "events").size() >= history::History::most_events && !events.empty();
  hole_.to =
      was_cut ? std::max(asked_from_, std::min(events.front().time, hole_.to - millisecond)) : asked_from_;
  if (events.size() > events_in_answer) window_ = std::max(window_ / 2, Seconds{std::chrono::minutes{10}});
  if (events.size() < events_in_answer / 4) window_ *= 4;
  for (reports::Event& event : events) batch.events.push_back({hole_.node, std::move(event)});
  return events.size() * points_like_an_event;
}

}  // namespace blomers::service
