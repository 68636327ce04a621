#include "scheduler/history/pool_history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/json.hpp"
#include "db/history/answers/answers.hpp"
#include "reports/formats/json_writer.hpp"

namespace blomers::service {
namespace {

constexpr Seconds pool_sample_period{10};
/// In the copy, the pool is a node with this ID, which no agent can announce.
constexpr const char* pool_node_id = "";

struct PoolResource {
  reports::Resource resource;
  reports::Unit unit;
};

/// In the order of `PoolUse::names`.
constexpr std::array<PoolResource, 4> pool_resources{{{reports::Resource::cpu, reports::Unit::cores},
                                                      {reports::Resource::memory, reports::Unit::bytes},
                                                      {reports::Resource::storage, reports::Unit::bytes},
                                                      {reports::Resource::gpu, reports::Unit::cores}}};

using UseParts = std::array<double, UseShares::names.size()>;

void write_use(reports::JsonWriter& json, std::string_view resource, const UseParts& parts) {
  json.key(resource).begin_object().key("total").number(std::accumulate(parts.begin(), parts.end(), 0.0));
  for (std::size_t part = 0; part < parts.size(); ++part)
    json.key(UseShares::names.at(part)).number(parts.at(part));
  json.end_object();
}

reports::JsonWriter begin_use_reply(const PoolUse& use, Timestamp now) {
  reports::JsonWriter json;
  json.begin_object().key("time").number(unix_seconds(now)).key("now").begin_object();
  for (std::size_t at = 0; at < PoolUse::names.size(); ++at)
    write_use(json, PoolUse::names.at(at), use.resources().at(at).parts());
  json.end_object();
  return json;
}

/// `curves` has each part of each resource in turn. A size cap may have dropped some of a time, and not all.
void write_use_points(reports::JsonWriter& json, std::span<const history::Curve> curves) {
  for (const history::Point& point : curves.front().points) {
    std::array<UseParts, PoolUse::names.size()> resources{};
    std::size_t found = 0;
    for (const history::Curve& curve : curves) {
      const auto same = std::ranges::lower_bound(curve.points, point.time, {}, &history::Point::time);
      if (same == curve.points.end() || same->time != point.time) break;
      resources.at(found / UseShares::names.size()).at(found % UseShares::names.size()) =
          same->aggregate.mean;
      ++found;
    }
    if (found < curves.size()) continue;
    json.begin_object().key("time").number(unix_seconds(point.time));
    if (point.gap) json.key("gap").flag(true);
    for (std::size_t at = 0; at < resources.size(); ++at)
      write_use(json, PoolUse::names.at(at), resources.at(at));
    json.end_object();
  }
}

}  // namespace

PoolHistory::PoolHistory(wire::Methods& methods, wire::EventLoop& loop, const Clock& clock,
                         nodes::LivePool& pool, HistoryCopy& copy, bool records)
    : clock_(clock), pool_(pool), copy_(copy), sampled_(clock.monotonic()), timer_(loop, [this] {
        sample();
      }) {
  for (std::size_t at = 0; at < pool_resources.size(); ++at) {
    std::vector<reports::Series> series;
    series.reserve(UseShares::names.size());
    for (const std::string_view part : UseShares::names)
      series.push_back(
          {fmt::format("{}.{}", name_of(pool_resources.at(at).resource), part), pool_resources.at(at).unit});
    columns_.at(at) = std::make_shared<const std::vector<reports::Series>>(std::move(series));
  }
  methods.add("pool.use", wire::Role::reader, "from to resolution points",
              std::bind_front(&PoolHistory::answer, this));
  if (records) timer_.repeat(pool_sample_period);
}

PoolUse PoolHistory::now() const {
  const nodes::HeldByNode held = pool_.holdings();
  const nodes::Held nothing;
  PoolUse use;
  for (const nodes::LiveNode* node : pool_.registry().nodes()) {
    const auto ours = held.find(node->name);
    use.add(*node, pool_.entry_for(node->name), ours != held.end() ? ours->second : nothing);
  }
  return use;
}

void PoolHistory::sample() {
  const Instant instant = clock_.monotonic();
  const Seconds weight = std::min(instant - std::exchange(sampled_, instant), 3 * pool_sample_period);
  const auto resources = now().resources();
  const Timestamp time = clock_.utc();
  for (std::size_t at = 0; at < resources.size(); ++at) {
    const UseParts parts = resources.at(at).parts();
    copy_.record(pool_node_id, pool_resources.at(at).resource,
                 {time, weight, columns_.at(at), {parts.begin(), parts.end()}});
  }
}

void PoolHistory::answer(const wire::Call& call) {
  const Timestamp time = clock_.utc();
  if (call.params().empty()) return call.reply_text(begin_use_reply(now(), time).end_object().take());
  history::Query query = history::read_range(call.params(), time);
  query.node = pool_node_id;
  for (const reports::Columns& columns : columns_) {
    for (const reports::Series& series : *columns) query.series.push_back(series.name);
  }
  copy_.query(call, pool_node_id, [call, query, time, use = now()](history::History& history) {
    const history::QueryResult result = history.query(query);
    reports::JsonWriter json = begin_use_reply(use, time);
    json.key("from").number(unix_seconds(query.from)).key("to").number(unix_seconds(query.to));
    json.key("resolution").number(result.resolution.count()).key("points").begin_array();
    write_use_points(json, result.curves);
    call.reply_text(json.end_array().end_object().take());
  });
}

}  // namespace blomers::service
