#include "scheduler/prediction/outside_load.hpp"

#include <algorithm>
#include <cmath>

#include "core/json.hpp"
#include "scheduler/prediction/capacity/levels.hpp"

namespace blomers::service {
namespace {

using std::chrono::hours;

constexpr Seconds sample_period{60};
constexpr Seconds level_period = prediction::ForecastOptions{}.period;
constexpr Seconds save_period = hours{2};
constexpr Seconds retention = std::chrono::days{22};
// A forecast takes a few milliseconds, and requests must not wait for a whole pool's.
constexpr int nodes_at_once = 8;
constexpr Seconds batch_pause{0.05};

bool crosses(Timestamp from, Timestamp to, Seconds period) {
  return std::floor(from.time_since_epoch() / period) != std::floor(to.time_since_epoch() / period);
}

void restore_slots(forecast::Forecaster& forecaster, const db::StoredLoad& load) {
  Timestamp end = load.until - static_cast<double>(load.shares.size()) * load.step;
  for (const float share : load.shares) {
    end += load.step;
    forecaster.add(end - load.step, end, share);
  }
}

/// `history` is an agent's reply, and so may be anything.
void take_history(forecast::Forecaster& forecaster, const Json& history, std::string_view name,
                  Timestamp now) {
  for (const Json& series : member(history, "series")) {
    if (member(series, "name") != name) continue;
    for (const Json& point : member(series, "points")) {
      const Json& time = member(point, "time");
      const Json& mean = member(point, "mean");
      if (!time.is_number() || !mean.is_number()) continue;
      const Timestamp from = from_unix_seconds(time.get<double>());
      forecaster.add(from, std::min(from + level_period, now), std::clamp(mean.get<double>(), 0.0, 1.0));
    }
  }
}

}  // namespace

OutsideLoad::OutsideLoad(wire::EventLoop& loop, const Clock& clock, db::Database& database,
                         GroupCommit& commits, nodes::LivePool& pool)
    : clock_(clock),
      store_(database),
      commits_(commits),
      pool_(pool),
      sampled_(clock.utc()),
      new_nodes_timer_(loop, [this] { track_new_nodes(); }),
      sample_timer_(loop, [this] { sample(); }),
      work_timer_(loop, [this] { work(); }) {
  pool.observe_membership([this] {
    if (!new_nodes_timer_.pending()) new_nodes_timer_.start(Seconds{0.2});
  });
  sample_timer_.repeat(sample_period);
}

void OutsideLoad::configure(const PredictionSettings& settings) {
  settings_ = settings;
  for (auto& [id, track] : tracks_) enqueue(id, track);
}

void OutsideLoad::enqueue(const std::string& id, Track& track) {
  if (!std::exchange(track.queued, true)) due_.push_back(id);
  if (!work_timer_.pending()) work_timer_.start(Seconds{0});
}

void OutsideLoad::track_new_nodes() {
  for (const nodes::LiveNode* node : pool_.registry().nodes()) {
    if (!node->capacity) continue;
    Track& track = tracks_[node->id];
    if (track.stage == Track::Stage::unread) enqueue(node->id, track);
  }
}

void OutsideLoad::sample() {
  const Timestamp now = clock_.utc();
  const Timestamp before = std::exchange(sampled_, now);
  const Timestamp from = std::clamp(before, now - 2 * sample_period, now - Seconds{1});
  const bool new_level = crosses(before, now, level_period);
  for (auto& [id, track] : tracks_) {
    if (new_level) enqueue(id, track);
    const nodes::LiveNode* node = pool_.registry().find(id);
    if (node == nullptr || track.stage != Track::Stage::following ||
        node->links[reports::Resource::cpu] != nodes::Link::up || node->unavailable == "stale")
      continue;
    const std::optional<nodes::Capacity> capacity =
        nodes::estimate_capacity(node->measurements, node->own_use);
    if (!capacity) continue;
    track.cpu.add(from, now, capacity->busy_cores / capacity->total.cores);
    track.memory.add(
        from, now,
        static_cast<double>(capacity->busy_memory.count) / static_cast<double>(capacity->total.memory.count));
  }
  // A plan trusts the present for a while only, and must be made again before that is over.
  if (!new_level && pool_.has_forecasts() && crosses(before, now, prediction::CurrentLoad{}.lasts))
    pool_.replan();
  if (crosses(before, now, hours{24}))
    commits_.commit({.write = [this, now] { store_.prune(now - retention); }});
}

void OutsideLoad::work() {
  if (due_.size() > nodes_at_once) work_timer_.start(batch_pause);
  for (int done = 0; done < nodes_at_once && !due_.empty(); ++done) {
    const std::string id = std::move(due_.front());
    due_.pop_front();
    Track& track = tracks_.at(id);
    track.queued = false;
    const nodes::LiveNode* node = pool_.registry().find(id);
    // A connection that is dropped never answers.
    if (track.stage == Track::Stage::asking && clock_.monotonic() - track.asked > sample_period)
      track.stage = Track::Stage::unread;
    if (node == nullptr || !node->capacity) {
      pool_.set_forecast(id, nullptr);
      tracks_.erase(id);
      continue;
    }
    if (track.stage == Track::Stage::unread) load_history(*node, track);
    if (track.stage == Track::Stage::following) refresh(*node, track);
  }
  if (due_.empty() && std::exchange(forecasts_changed_, false)) pool_.replan();
}

void OutsideLoad::load_history(const nodes::LiveNode& node, Track& track) {
  if (const std::optional<db::StoredLoad> cpu = store_.load(node.id, "cpu")) {
    restore_slots(track.cpu, *cpu);
    restore_slots(track.memory, store_.load(node.id, "memory").value_or(db::StoredLoad{}));
    track.saved = cpu->until - cpu->step;
    track.stage = Track::Stage::following;
    return;
  }
  const auto endpoint = node.endpoints.find("cpu");
  const auto agent = endpoint == node.endpoints.end() ? nullptr : pool_.links().connection(endpoint->second);
  if (!agent) return;
  track.stage = Track::Stage::asking;
  track.asked = clock_.monotonic();
  const Json params{{"node", node.id},
                    {"series", Json::array({"cpu.used", "memory.used"})},
                    {"from", -retention.count()},
                    {"resolution", level_period.count()}};
  // If the agent cannot answer, the series starts from nothing.
  agent->call("history", params,
              [this, id = node.id, alive = std::weak_ptr(alive_)](Json& history,
                                                                  const std::optional<wire::RpcError>&) {
                if (alive.expired() || !tracks_.contains(id)) return;
                Track& asked = tracks_.at(id);
                take_history(asked.cpu, history, "cpu.used", clock_.utc());
                take_history(asked.memory, history, "memory.used", clock_.utc());
                asked.stage = Track::Stage::following;
                enqueue(id, asked);
              });
}

void OutsideLoad::refresh(const nodes::LiveNode& node, Track& track) {
  const Timestamp now = clock_.utc();
  if (std::chrono::abs(now - track.saved) >= save_period) save(node.id, track);
  prediction::CapacityForecast made;
  if (settings_.load) {
    const model::Sizes& total = node.capacity->total;
    // Running out of memory kills a task, where running out of cores only slows it.
    made = {prediction::core_levels(track.cpu, now, settings_.caution, total.cores, settings_.ceiling),
            prediction::levels_of(track.memory, now, 1, static_cast<double>(total.memory.count))};
  }
  const bool flat = made.cores.empty() && made.memory.empty();
  forecasts_changed_ |= !flat || pool_.has_forecasts();
  pool_.set_forecast(node.id,
                     flat ? nullptr : std::make_shared<const prediction::CapacityForecast>(std::move(made)));
}

void OutsideLoad::save(const std::string& id, Track& track) {
  if (track.cpu.slots().empty()) return;
  track.saved = clock_.utc();
  commits_.commit({.write = [this, id, cpu = track.cpu, memory = track.memory] {
    store_.save_load(id, "cpu", {cpu.end(), cpu.step(), cpu.slots()});
    store_.save_load(id, "memory", {memory.end(), memory.step(), memory.slots()});
  }});
}

}  // namespace blomers::service
