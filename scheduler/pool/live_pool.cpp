#include "scheduler/pool/live_pool.hpp"

#include <algorithm>

#include "core/json.hpp"
#include "core/log.hpp"

namespace blomers::pool {
namespace {

bool has_software(const LiveNode& node, const NodeFilter& filter) {
  const Inventory* inventory = node.measures.software.inventory.get();
  return inventory != nullptr &&
         std::ranges::any_of(inventory->versions_of(filter.software), [&](std::string_view version) {
           return filter.versions.admits(version, inventory->rules());
         });
}

std::string trouble_of(const LiveNode& node, const Roster& roster) {
  if (node.unavailable == "unmeasured") return "its processors and their use are not measured";
  for (const auto& [resource, address] : node.endpoints) {
    if (roster.is_heard(address)) continue;
    const std::string trouble = roster.trouble_with(address);
    return trouble.empty() ? "not heard since the scheduler started" : trouble;
  }
  return node.unavailable == "stale" ? "its agent cannot read its processors or memory" : "";
}

}  // namespace

LivePool::LivePool(wire::EventLoop& loop, const Clock& clock, db::NetworkMap& map, Seconds stale_after,
                   std::function<void(Change)> on_capacity_change)
    : map_(map),
      on_capacity_change_(std::move(on_capacity_change)),
      save_(loop, [this] { save_changes(); }),
      roster_(map.nodes(), {.capacity_changed = [this](Change change) { capacity_changed(change); },
                            .map_changed =
                                [this](const db::MappedNode& node) {
                                  unsaved_[node.id] = node;
                                  if (!save_.pending()) save_.start(Seconds{0.2});
                                }}),
      links_(loop, clock, roster_, stale_after) {}

LivePool::~LivePool() {
  save_changes();
}

void LivePool::capacity_changed(Change change) {
  snapshot_.reset();
  on_capacity_change_(change);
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

void LivePool::set_file(std::shared_ptr<const model::PoolFile> file) {
  file_ = std::move(file);
  entries_.clear();
  if (file_) {
    for (const model::NodeEntry& entry : file_->nodes) entries_[entry.name] = &entry;
  }
  for (const LiveNode* node : roster_.nodes()) node->listing.clear();
  capacity_changed(Change::membership);
}

std::shared_ptr<const Snapshot> LivePool::snapshot() {
  if (!snapshot_) snapshot_ = std::make_shared<const Snapshot>(Snapshot{roster_.snapshot(), file_});
  return snapshot_;
}

const std::string& LivePool::listing_of(const LiveNode& node) const {
  if (!node.listing.empty()) return node.listing;
  Snapshot alone{{{node.name, node.site, node.capacity.value_or(Capacity{.total = {.cores = 1}}), nullptr,
                   node.unavailable}}};
  if (const auto entry = entries_.find(node.name); entry != entries_.end()) {
    alone.file = std::make_shared<const model::PoolFile>(model::PoolFile{.nodes = {*entry->second}});
  }
  const model::Node planned = make_pool(alone, {}).nodes.front();

  Json json = to_json(node.measures, [&](const std::string& resource) {
    const auto endpoint = node.endpoints.find(resource);
    return endpoint != node.endpoints.end() && roster_.is_heard(endpoint->second);
  });
  json["id"] = node.id;
  json["name"] = node.name;
  json["site"] = planned.site;
  json["status"] =
      planned.unavailable.empty() || planned.unavailable == "unmeasured" ? "ok" : planned.unavailable;
  json["endpoints"] = node.endpoints;
  if (node.seen) json["seen"] = unix_seconds(*node.seen);
  if (const std::string trouble = trouble_of(node, roster_); !trouble.empty()) json["error"] = trouble;
  if (planned.unavailable.empty()) {
    const model::Sizes sizes = model::offered(planned);
    json["offered"] = {{"cores", sizes.cores},
                       {"memory_bytes", sizes.memory.count},
                       {"disk_bytes", sizes.disk.count},
                       {"speed", planned.speed}};
  }
  return node.listing = dump_json(json);
}

std::string LivePool::listing(const NodeFilter& filter) {
  std::vector<const LiveNode*> nodes =
      filter.name.empty() ? roster_.nodes() : std::vector{roster_.find(filter.name)};
  std::erase_if(nodes, [&](const LiveNode* node) {
    if (node == nullptr || (!filter.software.empty() && !has_software(*node, filter))) return true;
    if (filter.site.empty()) return false;
    const auto entry = entries_.find(node->name);
    return filter.site != (entry != entries_.end() ? entry->second->site.value_or(node->site) : node->site);
  });
  std::string text = R"({"nodes":[)";
  text.reserve(nodes.size() * 800);
  for (const LiveNode* node : nodes) text.append(listing_of(*node)) += ',';
  if (filter.name.empty() && filter.site.empty() && filter.software.empty()) {
    for (const AbsentAgent& agent : links_.absent()) {
      text += dump_json({{"name", agent.address},
                         {"status", agent.conflict ? "conflict" : "unreachable"},
                         {"error", agent.cause}}) +
              ',';
    }
  }
  if (text.back() == ',') text.pop_back();
  return text += "]}";
}

}  // namespace blomers::pool
