#include "scheduler/nodes/node_registry.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers::nodes {

bool has_loopback_agent(const LiveNode& node) {
  return std::ranges::any_of(node.endpoints, [](const auto& entry) {
    const std::string& address = entry.second;
    return address.starts_with("127.") || address.starts_with("localhost:") || address.starts_with("[::1]") ||
           address.ends_with(".sock");
  });
}

NodeRegistry::NodeRegistry(const std::vector<db::MappedNode>& stored, Events events)
    : events_(std::move(events)) {
  for (const db::MappedNode& mapped : stored) {
    LiveNode& node = nodes_[mapped.id] = LiveNode{mapped};
    list_by_name(node, mapped.name);
    for (const auto& [resource, address] : mapped.endpoints) voices_[address].nodes.insert(mapped.id);
  }
}

void NodeRegistry::hear(const std::string& address, const std::string& owner,
                        const std::vector<Offer>& offers) {
  for (const Offer& offer : offers) check_claim(address, owner, offer);
  Voice& voice = voices_[address];
  voice.heard = true;
  voice.trouble.clear();
  std::set<std::string> gone = std::exchange(voice.nodes, {});
  for (const Offer& offer : offers) gone.erase(offer.id);
  for (const std::string& id : gone) release(address, id);
  for (const Offer& offer : offers) claim(address, owner, offer);
}

void NodeRegistry::check_claim(const std::string& address, const std::string& owner,
                               const Offer& offer) const {
  const auto found = nodes_.find(offer.id);
  if (found == nodes_.end() || found->second.standing == db::Standing::removed) return;
  const LiveNode& node = found->second;
  if (!node.owner.empty() && node.owner != owner) {
    throw ForeignNode(fmt::format(
        "it claims to be {}, which enrolled with another key; if it is that machine, remove the node first",
        in_quotes(node.name)));
  }
  for (const std::string& resource : offer.resources) {
    const auto holder = node.endpoints.find(resource);
    if (holder == node.endpoints.end() || holder->second == address) continue;
    const bool same_machine = !owner.empty() && !is_heard(holder->second);
    if (same_machine || !trouble_with(holder->second).empty()) continue;
    throw Error(
        fmt::format("it has the ID of {} at {}, so it is a second address of that agent, or a clone whose "
                    "state folder must be emptied",
                    in_quotes(node.name), holder->second));
  }
}

void NodeRegistry::claim(const std::string& address, const std::string& owner, const Offer& offer) {
  LiveNode& node = nodes_[offer.id];
  const db::MappedNode before = node.mapped();
  if (node.standing == db::Standing::removed && node.owner != owner) node.standing = db::Standing::active;
  node.id = offer.id;
  node.site = offer.site;
  node.owner = owner;
  std::erase_if(node.endpoints, [&](const auto& endpoint) { return endpoint.second == address; });
  for (const std::string& resource : offer.resources) node.endpoints[resource] = address;
  voices_[address].nodes.insert(offer.id);
  list_by_name(node, offer.name);
  if (before != node.mapped()) {
    events_.map_changed(node);
    events_.capacity_changed(Change::membership);
  }
  reassess(node);
}

void NodeRegistry::release(const std::string& address, const std::string& id) {
  const auto found = nodes_.find(id);
  if (found == nodes_.end()) return;
  LiveNode& node = found->second;
  std::erase_if(node.endpoints, [&](const auto& endpoint) { return endpoint.second == address; });
  events_.map_changed(node);
  if (!node.endpoints.empty()) return reassess(node);
  unlist(node);
  nodes_.erase(found);
  events_.capacity_changed(Change::membership);
}

void NodeRegistry::lose(const std::string& address, const std::string& cause) {
  Voice& voice = voices_[address];
  voice.heard = false;
  voice.trouble = cause;
  for (const std::string& id : voice.nodes) {
    if (const auto found = nodes_.find(id); found != nodes_.end()) reassess(found->second);
  }
}

void NodeRegistry::forget(const std::string& address) {
  const auto voice = voices_.extract(address);
  if (!voice) return;
  for (const std::string& id : voice.mapped().nodes) release(address, id);
}

void NodeRegistry::take_report(const std::string& address, const std::string& id, const std::string& resource,
                               const Json& report, Timestamp now) {
  const auto found = nodes_.find(id);
  if (found == nodes_.end()) return;
  LiveNode& node = found->second;
  const auto endpoint = node.endpoints.find(resource);
  if (endpoint == node.endpoints.end() || endpoint->second != address) return;
  const auto inventory = node.measures.software.inventory;
  node.measures.take(resource, report);
  node.seen = now;
  reassess(node);
  if (inventory != node.measures.software.inventory) {
    share(node.measures.software.inventory);
    events_.capacity_changed(Change::membership);
  }
  if (on_report_) on_report_(node);
}

/// An inventory is half of the memory that a node costs, and nodes made from one image have the same.
void NodeRegistry::share(std::shared_ptr<const Inventory>& inventory) {
  constexpr std::size_t most_compared = 256;
  for (const std::weak_ptr<const Inventory>& earlier : inventories_) {
    if (auto known = earlier.lock(); known && *known == *inventory) {
      inventory = std::move(known);
      return;
    }
  }
  inventories_.emplace_front(inventory);
  if (inventories_.size() > most_compared) inventories_.pop_back();
}

void NodeRegistry::set_own_use(const std::string& name, const OwnUse& use) {
  const auto found = by_name_.find(name);
  if (found == by_name_.end()) return;
  found->second->own_use = use;
  reassess(*found->second);
}

void NodeRegistry::set_standing(const std::string& id, db::Standing standing) {
  const auto found = nodes_.find(id);
  if (found == nodes_.end()) return;
  LiveNode& node = found->second;
  node.standing = standing;
  list_by_name(node, std::string(node.name));
  reassess(node);
  events_.map_changed(node);
  events_.capacity_changed(Change::membership);
}

/// Plans know nodes by name, so the second node to want one gets part of its ID added.
void NodeRegistry::list_by_name(LiveNode& node, const std::string& wanted) {
  unlist(node);
  node.name = wanted;
  if (node.standing == db::Standing::removed) return;
  if (by_name_.contains(node.name)) node.name = fmt::format("{}~{}", wanted, node.id.substr(0, 4));
  while (!by_name_.try_emplace(node.name, &node).second) node.name += '~';
}

void NodeRegistry::unlist(const LiveNode& node) {
  const auto listed = by_name_.find(node.name);
  if (listed != by_name_.end() && listed->second == &node) by_name_.erase(listed);
}

void NodeRegistry::reassess(LiveNode& node) {
  node.listing.clear();
  const auto silent = [&](const char* resource, const std::string& status) {
    const auto endpoint = node.endpoints.find(resource);
    return endpoint != node.endpoints.end() &&
           (!is_heard(endpoint->second) || status == "stale" || status == "failed");
  };
  const bool none_heard =
      std::ranges::none_of(node.endpoints, [&](const auto& entry) { return is_heard(entry.second); });
  const std::optional<Capacity> estimate =
      node.endpoints.contains("cpu") ? estimate_capacity(node.measures, node.own_use) : std::nullopt;
  std::string unavailable = estimate ? "" : "unmeasured";
  if (none_heard || silent("cpu", node.measures.cpu.status) || silent("memory", node.measures.memory.status))
    unavailable = "stale";
  if (node.standing == db::Standing::drained) unavailable = "drained";

  const bool resized = estimate && (!node.capacity || differs_much(*node.capacity, *estimate));
  const bool rebuilt = resized && node.capacity && node.capacity->total != estimate->total;
  if (resized) node.capacity = estimate;
  if (std::exchange(node.unavailable, unavailable) != unavailable || rebuilt)
    return events_.capacity_changed(Change::membership);
  if (resized) events_.capacity_changed(Change::drift);
}

const LiveNode* NodeRegistry::find(const std::string& node) const {
  if (const auto named = by_name_.find(node); named != by_name_.end()) return named->second;
  const auto found = nodes_.find(node);
  return found != nodes_.end() && found->second.standing != db::Standing::removed ? &found->second : nullptr;
}

std::vector<const LiveNode*> NodeRegistry::nodes() const {
  std::vector<const LiveNode*> listed;
  listed.reserve(by_name_.size());
  for (const auto& [name, node] : by_name_) listed.push_back(node);
  return listed;
}

std::vector<const LiveNode*> NodeRegistry::nodes_of(const std::string& address) const {
  std::vector<const LiveNode*> served;
  const auto voice = voices_.find(address);
  if (voice == voices_.end()) return served;
  for (const std::string& id : voice->second.nodes) {
    const auto found = nodes_.find(id);
    const auto here = [&](const auto& endpoint) { return endpoint.second == address; };
    if (found != nodes_.end() && std::ranges::any_of(found->second.endpoints, here))
      served.push_back(&found->second);
  }
  return served;
}

std::vector<const LiveNode*> NodeRegistry::owned_by(const std::string& owner) const {
  std::vector<const LiveNode*> owned;
  for (const auto& [id, node] : nodes_) {
    if (node.owner == owner) owned.push_back(&node);
  }
  return owned;
}

bool NodeRegistry::is_heard(const std::string& address) const {
  const auto voice = voices_.find(address);
  return voice != voices_.end() && voice->second.heard;
}

std::string NodeRegistry::trouble_with(const std::string& address) const {
  const auto voice = voices_.find(address);
  return voice != voices_.end() ? voice->second.trouble : "";
}

std::vector<NodeSnapshot> NodeRegistry::snapshot() const {
  std::vector<NodeSnapshot> nodes;
  nodes.reserve(by_name_.size());
  for (const auto& [name, node] : by_name_) {
    nodes.push_back({name, node->site, node->capacity.value_or(Capacity{.total = {.cores = 1}}),
                     node->measures.software.inventory, node->unavailable});
  }
  return nodes;
}

}  // namespace blomers::nodes
