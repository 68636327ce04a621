#include "scheduler/nodes/live_pool.hpp"

#include <algorithm>

#include "core/json.hpp"
#include "core/log.hpp"

namespace blomers::nodes {
namespace {

bool has_software(const LiveNode& node, const NodeFilter& filter) {
  const Inventory* inventory = node.measurements.software.inventory.get();
  return inventory != nullptr &&
         std::ranges::any_of(inventory->versions_of(filter.software), [&](std::string_view version) {
           return filter.versions.admits(version, inventory->rules());
         });
}

}  // namespace

LivePool::LivePool(wire::EventLoop& loop, const Clock& clock, db::NetworkMap& map, Seconds stale_after,
                   std::function<void(Change)> on_capacity_change)
    : clock_(clock),
      map_(map),
      on_capacity_change_(std::move(on_capacity_change)),
      save_(loop, [this] { save_changes(); }),
      drain_timer_(loop, [this] { follow_drains(); }),
      registry_(map.nodes(), {.capacity_changed = [this](Change change) { capacity_changed(change); },
                              .map_changed =
                                  [this](const db::MappedNode& node) {
                                    unsaved_[node.id] = node;
                                    if (!save_.pending()) save_.start(Seconds{0.2});
                                  }}),
      links_(loop, clock, registry_, stale_after) {
  drain_timer_.start(Seconds{0});
  links_.on_duplicate(
      [this](const std::string& address) { log::failures_of([&] { map_.remove_agent(address); }); });
}

LivePool::~LivePool() {
  save_changes();
}

void LivePool::capacity_changed(Change change) {
  snapshot_.reset();
  on_capacity_change_(change);
  if (change != Change::membership) return;
  for (const auto& observer : observers_) observer();
}

void LivePool::save_changes() {
  if (unsaved_.empty()) return;
  std::vector<db::MappedNode> nodes;
  nodes.reserve(unsaved_.size());
  for (const auto& [id, node] : unsaved_) nodes.push_back(node);
  try {
    map_.save(nodes);
    unsaved_.clear();
  } catch (const Error& error) {
    log::warning("the network map is not saved yet: {}", error.what());
    save_.start(Seconds{30});
  }
}

void LivePool::follow_drains() {
  const Timestamp now = clock_.utc();
  // The wait is capped, since the timer would not notice the clock being set.
  if (const auto next = registry_.follow_drains(now)) drain_timer_.start(std::min(*next - now, Seconds{10}));
}

void LivePool::set_file(std::shared_ptr<const model::PoolFile> file) {
  file_ = std::move(file);
  entries_.clear();
  if (file_) {
    for (const model::NodeEntry& entry : file_->nodes) entries_[entry.name] = &entry;
  }
  for (const LiveNode* node : registry_.nodes()) node->listing.reset();
  capacity_changed(Change::membership);
}

const model::NodeEntry* LivePool::entry_for(std::string_view node) const {
  const auto entry = entries_.find(node);
  return entry != entries_.end() ? entry->second : nullptr;
}

bool LivePool::is_dedicated(const LiveNode& node) const {
  const model::NodeEntry* entry = entry_for(node.name);
  return node.owner_state.dedicated || (entry != nullptr && entry->dedicated);
}

std::optional<double> LivePool::stated_speed(std::string_view node) const {
  const model::NodeEntry* entry = entry_for(node);
  return entry != nullptr ? entry->speed : std::nullopt;
}

void LivePool::set_ceiling(double ceiling) {
  if (std::exchange(ceiling_, ceiling) != ceiling) set_file(file_);
}

void LivePool::set_forecast(const std::string& id,
                            std::shared_ptr<const prediction::CapacityForecast> forecast) {
  forecasts_.erase(id);
  if (forecast) forecasts_.emplace(id, std::move(forecast));
}

void LivePool::set_learner(run_times::Learner learner) {
  learner_ = std::move(learner);
  learned_.reset();
  set_file(file_);
}

void LivePool::learn(const run_times::Run& run) {
  learner_.learn(run);
  learned_.reset();
  snapshot_.reset();
}

void LivePool::set_speed(const std::string& node, run_times::NodeSpeed speed) {
  learner_.set_speed(node, speed);
  learned_.reset();
  snapshot_.reset();
  if (const LiveNode* live = registry_.find(node)) live->listing.reset();
}

std::shared_ptr<const Snapshot> LivePool::snapshot() {
  if (snapshot_) return snapshot_;
  if (!learned_) learned_ = std::make_shared<const run_times::Learner>(learner_);
  Snapshot made{registry_.snapshot(), file_, learned_, ceiling_, groups_};
  for (const auto& [id, forecast] : forecasts_) {
    const LiveNode* node = registry_.find(id);
    if (node == nullptr || !node->capacity) continue;
    // Where our tasks and outside load overload the node now, the plan must see how slowly ours really run.
    const double load = node->capacity->busy_cores + node->own_use.cores;
    if (node->own_use.cores > 0.1 && node->capacity->busy_cores > 0 &&
        load > 0.95 * node->capacity->total.cores)
      continue;
    std::ranges::lower_bound(made.nodes, node->name, {}, &NodeSnapshot::name)->forecast = forecast;
  }
  return snapshot_ = std::make_shared<const Snapshot>(std::move(made));
}

const std::shared_ptr<const std::string>& LivePool::listing_of(const LiveNode& node) const {
  if (node.listing) return node.listing;
  Snapshot alone{{snapshot_of(node)}};
  if (const auto entry = entries_.find(node.name); entry != entries_.end()) {
    alone.file = std::make_shared<const model::PoolFile>(model::PoolFile{.nodes = {*entry->second}});
  }
  alone.ceiling = ceiling_;
  model::Node planned = std::move(make_pool(alone, {}).nodes.front());
  if (node.in_drain) planned.unavailable = "drained";
  if (node.pause() && planned.unavailable.empty() && !node.is_monitored()) planned.unavailable = "paused";
  if (!stated_speed(node.name)) planned.speed *= learner_.speed(node.name);
  return node.listing =
             std::make_shared<const std::string>(entry_json(node, planned, is_dedicated(node), registry_));
}

NodeListing LivePool::listing(const NodeFilter& filter) {
  std::vector<const LiveNode*> nodes =
      filter.name.empty() ? registry_.nodes() : std::vector{registry_.find(filter.name)};
  std::erase_if(nodes, [&](const LiveNode* node) {
    if (node == nullptr || (!filter.software.empty() && !has_software(*node, filter))) return true;
    if (filter.site.empty()) return false;
    const auto entry = entries_.find(node->name);
    return filter.site != (entry != entries_.end() ? entry->second->site.value_or(node->site) : node->site);
  });
  NodeListing listing;
  listing.entries.reserve(nodes.size());
  const HeldByNode held = holdings();
  for (const LiveNode* node : nodes) {
    NodeListing::Entry& entry = listing.entries.emplace_back(NodeListing::Entry{listing_of(*node)});
    if (const auto alert = alerts_.find(node->id); alert != alerts_.end()) entry.alert = alert->second;
    if (const auto ours = held.find(node->name); ours != held.end()) entry.held = held_json(ours->second);
  }
  if (filter.name.empty() && filter.site.empty() && filter.software.empty()) listing.absent = links_.absent();
  return listing;
}

std::string NodeListing::text() const {
  std::string text = R"({"nodes":[)";
  text.reserve(entries.size() * 1200);
  const std::string nothing = held_json({});
  for (const auto& [json, alert, held] : entries) {
    text.append(*json).back() = ',';
    if (!alert.empty()) text.append(R"("alert":)").append(alert) += ',';
    text.append(R"("held":)").append(held.empty() ? nothing : held) += "},";
  }
  for (const AbsentAgent& agent : absent) {
    text += dump_json({{"name", agent.address},
                       {"status", agent.conflict ? "conflict" : "unreachable"},
                       {"error", agent.cause}}) +
            ',';
  }
  if (text.back() == ',') text.pop_back();
  return text += "]}";
}

}  // namespace blomers::nodes
