#include "scheduler/nodes/node_registry.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "planner/model/reason.hpp"
#include "reports/flat/flat_report.hpp"
#include "wire/net/local_address.hpp"

namespace blomers::nodes {
namespace {

using reports::Resource;

std::optional<Resource> resource_named(std::string_view name) {
  const auto* const found =
      std::ranges::find(reports::all_resources, name, [](Resource each) { return name_of(each); });
  return found != reports::all_resources.end() ? std::optional(*found) : std::nullopt;
}

NodeSnapshot snapshot_for_plans(const LiveNode& node) {
  NodeSnapshot made = snapshot_of(node);
  if (node.is_monitored()) made.unavailable = model::monitored;
  made.pause = node.pause();
  return made;
}

}  // namespace

bool has_loopback_agent(const LiveNode& node) {
  return !node.over_snmp && std::ranges::any_of(node.endpoints, [](const auto& entry) {
    return wire::is_local_address(entry.second);
  });
}

NodeSnapshot snapshot_of(const LiveNode& node) {
  NodeSnapshot made{.name = node.name,
                    .site = node.site,
                    .capacity = node.capacity.value_or(Capacity{.total = {.cores = 1}}),
                    .inventory = node.measurements.software.inventory,
                    .unavailable = node.unavailable};
  if (node.is_served(Resource::gpu)) made.gpus = node.gpu_offer.gpus();
  for (const auto& [from, until, reason] : node.drains) made.drains.push_back({from, until, reason});
  return made;
}

NodeRegistry::NodeRegistry(const std::vector<db::MappedNode>& stored, Events events)
    : events_(std::move(events)) {
  for (const db::MappedNode& mapped : stored) {
    LiveNode& node = nodes_[mapped.id] = LiveNode{mapped};
    list_by_name(node, mapped.name);
    for (const auto& [resource, address] : mapped.endpoints) agents_[address].nodes.insert(mapped.id);
    update_links(node);
  }
}

void NodeRegistry::agent_up(const std::string& address, const std::string& owner,
                            const std::vector<AnnouncedNode>& announced_nodes) {
  for (const AnnouncedNode& announced : announced_nodes) check_claim(address, owner, announced);
  AgentState& agent = agents_[address];
  agent.up = true;
  agent.error.clear();
  std::set<std::string> gone = std::exchange(agent.nodes, {});
  for (const AnnouncedNode& announced : announced_nodes) gone.erase(announced.id);
  for (const std::string& id : gone) release(address, id);
  for (const AnnouncedNode& announced : announced_nodes) claim(address, owner, announced);
}

void NodeRegistry::check_claim(const std::string& address, const std::string& owner,
                               const AnnouncedNode& announced) const {
  const auto found = nodes_.find(announced.id);
  if (found == nodes_.end() || found->second.admin_state == db::AdminState::removed) return;
  const LiveNode& node = found->second;
  if (!node.owner.empty() && node.owner != owner) {
    throw NodeIdTaken(fmt::format(
        "it claims to be {}, which enrolled with another key; if it is that machine, remove the node first",
        in_quotes(node.name)));
  }
  for (const std::string& resource : announced.resources) {
    const auto holder = node.endpoints.find(resource);
    if (holder == node.endpoints.end() || holder->second == address) continue;
    const bool same_machine = !owner.empty() && !is_up(holder->second);
    if (same_machine || !last_error(holder->second).empty()) continue;
    throw Error(
        fmt::format("it has the ID of {} at {}, so it is a second address of that agent, or a clone whose "
                    "state folder must be emptied",
                    in_quotes(node.name), holder->second));
  }
}

void NodeRegistry::claim(const std::string& address, const std::string& owner,
                         const AnnouncedNode& announced) {
  LiveNode& node = nodes_[announced.id];
  const db::MappedNode before = node.mapped();
  if (node.admin_state == db::AdminState::removed && node.owner != owner)
    node.admin_state = db::AdminState::active;
  node.id = announced.id;
  node.site = announced.site;
  node.owner = owner;
  std::erase_if(node.endpoints, [&](const auto& endpoint) { return endpoint.second == address; });
  for (const std::string& resource : announced.resources) node.endpoints[resource] = address;
  // Of several agents that share a node, the one that measures its processors decides.
  const auto cpu = node.endpoints.find("cpu");
  if (cpu == node.endpoints.end() || cpu->second == address) node.role = announced.role;
  node.over_snmp = announced.over_snmp;
  agents_[address].nodes.insert(announced.id);
  list_by_name(node, announced.name);
  update_links(node);
  if (before != node.mapped()) {
    events_.map_changed(node);
    membership_changed();
  }
  update_capacity(node);
}

void NodeRegistry::release(const std::string& address, const std::string& id) {
  const auto found = nodes_.find(id);
  if (found == nodes_.end()) return;
  LiveNode& node = found->second;
  std::erase_if(node.endpoints, [&](const auto& endpoint) { return endpoint.second == address; });
  update_links(node);
  events_.map_changed(node);
  if (!node.endpoints.empty()) return update_capacity(node);
  unlist(node);
  nodes_.erase(found);
  membership_changed();
}

void NodeRegistry::agent_down(const std::string& address, const std::string& cause) {
  AgentState& agent = agents_[address];
  agent.up = false;
  agent.error = cause;
  for (const std::string& id : agent.nodes) {
    const auto found = nodes_.find(id);
    if (found == nodes_.end()) continue;
    update_links(found->second);
    update_capacity(found->second);
  }
}

void NodeRegistry::move_agent(const std::string& from, const std::string& to) {
  auto agent = agents_.extract(from);
  if (!agent) return;
  for (const std::string& id : agent.mapped().nodes) {
    const auto found = nodes_.find(id);
    if (found == nodes_.end()) continue;
    for (auto& [resource, address] : found->second.endpoints) {
      if (address == from) address = to;
    }
    events_.map_changed(found->second);
  }
  agents_[to] = std::move(agent.mapped());
}

void NodeRegistry::forget_agent(const std::string& address) {
  const auto agent = agents_.extract(address);
  if (!agent) return;
  for (const std::string& id : agent.mapped().nodes) release(address, id);
}

void NodeRegistry::apply_report(const std::string& address, const std::string& id,
                                const std::string& resource, const Json& report, Timestamp now) {
  const auto found = nodes_.find(id);
  if (found == nodes_.end()) return;
  LiveNode& node = found->second;
  const auto endpoint = node.endpoints.find(resource);
  if (endpoint == node.endpoints.end() || endpoint->second != address) return;
  const auto inventory = node.measurements.software.inventory;
  node.measurements.apply(resource, report);
  node.seen = now;
  update_capacity(node);
  if (resource == "gpu" &&
      node.gpu_offer.update(node.measurements.gpu, own_gpus_ ? own_gpus_(node.name) : std::set<std::string>{},
                            now))
    membership_changed();
  if (inventory != node.measurements.software.inventory) {
    intern(node.measurements.software.inventory);
    membership_changed();
  }
  const std::optional<Resource> known = resource_named(resource);
  if (!known) return;
  node.reports[*known] = std::make_shared<const reports::FlatReport>(*known, report, now);
  for (const ReportObserver& observer : report_observers_) observer(node, *node.reports[*known]);
}

/// An inventory is half of the memory that a node costs, and nodes made from one image have the same.
void NodeRegistry::intern(std::shared_ptr<const Inventory>& inventory) {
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
  update_capacity(*found->second);
}

void NodeRegistry::set_owner_state(const std::string& address, const reports::OwnerState& state) {
  for (const LiveNode* served : nodes_of(address)) {
    LiveNode& node = nodes_.at(served->id);
    if (node.over_snmp || !node.endpoints.contains("cpu") || node.endpoints.at("cpu") != address) continue;
    const bool pause_changed = std::exchange(node.owner_state, state).pause != state.pause;
    update_capacity(node);
    if (pause_changed) membership_changed();
  }
}

void NodeRegistry::set_admin_state(const std::string& id, db::AdminState admin_state) {
  const auto found = nodes_.find(id);
  if (found == nodes_.end()) return;
  LiveNode& node = found->second;
  node.admin_state = admin_state;
  list_by_name(node, std::string(node.name));
  update_capacity(node);
  events_.map_changed(node);
  membership_changed();
}

void NodeRegistry::set_drains(const std::string& id, std::vector<db::DrainRow> drains) {
  const auto found = nodes_.find(id);
  if (found == nodes_.end()) return;
  LiveNode& node = found->second;
  node.drains = std::move(drains);
  node.listing.reset();
  events_.map_changed(node);
  membership_changed();
}

std::optional<Timestamp> NodeRegistry::follow_drains(Timestamp now) {
  std::optional<Timestamp> next;
  for (auto& [id, node] : nodes_) {
    std::vector<db::DrainRow> drains = node.drains;
    if (std::erase_if(drains, [&](const db::DrainRow& drain) { return drain.until && *drain.until <= now; }) >
        0)
      set_drains(id, drains);
    bool in_drain = false;
    for (const db::DrainRow& drain : drains) {
      const bool has_begun = drain.from <= now;
      in_drain |= has_begun && drain.until;
      if (has_begun && !drain.until && node.admin_state == db::AdminState::active)
        set_admin_state(id, db::AdminState::drained);
      if (const std::optional<Timestamp> change = has_begun ? drain.until : drain.from)
        next = std::min(*change, next.value_or(*change));
    }
    if (std::exchange(node.in_drain, in_drain) != in_drain) node.listing.reset();
  }
  return next;
}

/// Plans know nodes by name, so the second node to want one gets part of its ID added.
void NodeRegistry::list_by_name(LiveNode& node, const std::string& wanted) {
  unlist(node);
  node.name = wanted;
  if (node.admin_state == db::AdminState::removed) return;
  if (by_name_.contains(node.name)) node.name = fmt::format("{}~{}", wanted, node.id.substr(0, 4));
  while (!by_name_.try_emplace(node.name, &node).second) node.name += '~';
}

void NodeRegistry::unlist(const LiveNode& node) {
  listed_.clear();
  snapshot_.clear();
  const auto listed = by_name_.find(node.name);
  if (listed != by_name_.end() && listed->second == &node) by_name_.erase(listed);
}

void NodeRegistry::update_links(LiveNode& node) {
  snapshot_.clear();
  node.links = {};
  node.is_heard = false;
  for (const auto& [name, address] : node.endpoints) {
    const bool up = is_up(address);
    node.is_heard |= up;
    if (const auto resource = resource_named(name)) node.links[*resource] = up ? Link::up : Link::down;
  }
}

void NodeRegistry::update_capacity(LiveNode& node) {
  node.listing.reset();
  const auto unresponsive = [&](Resource resource, const std::string& status) {
    return node.is_served(resource) &&
           (node.links[resource] == Link::down || status == "stale" || status == "failed");
  };
  const std::optional<Capacity> estimate =
      node.is_served(Resource::cpu)
          ? estimate_capacity(node.measurements, node.own_use, node.owner_state.load)
          : std::nullopt;
  std::string unavailable = estimate ? "" : "unmeasured";
  node.is_down = !node.is_heard || unresponsive(Resource::cpu, node.measurements.cpu.status) ||
                 unresponsive(Resource::memory, node.measurements.memory.status);
  if (node.is_down) unavailable = "stale";
  if (node.admin_state == db::AdminState::drained) unavailable = "drained";

  const bool resized = estimate && (!node.capacity || differs_much(*node.capacity, *estimate));
  const bool rebuilt = resized && node.capacity && node.capacity->total != estimate->total;
  if (resized) node.capacity = estimate;
  if (std::exchange(node.unavailable, unavailable) != unavailable || rebuilt) return membership_changed();
  if (resized) drifted(node);
}

void NodeRegistry::membership_changed() {
  snapshot_.clear();
  events_.capacity_changed(Change::membership);
}

void NodeRegistry::drifted(const LiveNode& node) {
  const auto kept = std::ranges::lower_bound(snapshot_, node.name, {}, &NodeSnapshot::name);
  // A removed node is not listed, and another may have its name.
  if (kept != snapshot_.end() && node.admin_state != db::AdminState::removed)
    *kept = snapshot_for_plans(node);
  events_.capacity_changed(Change::drift);
}

const LiveNode* NodeRegistry::find(const std::string& node) const {
  if (const auto named = by_name_.find(node); named != by_name_.end()) return named->second;
  const auto found = nodes_.find(node);
  return found != nodes_.end() && found->second.admin_state != db::AdminState::removed ? &found->second
                                                                                       : nullptr;
}

std::vector<const LiveNode*> NodeRegistry::nodes() const {
  if (listed_.empty()) std::ranges::copy(std::views::values(by_name_), std::back_inserter(listed_));
  return listed_;
}

std::vector<const LiveNode*> NodeRegistry::nodes_of(const std::string& address) const {
  std::vector<const LiveNode*> served;
  const auto agent = agents_.find(address);
  if (agent == agents_.end()) return served;
  for (const std::string& id : agent->second.nodes) {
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

bool NodeRegistry::is_up(const std::string& address) const {
  const auto agent = agents_.find(address);
  return agent != agents_.end() && agent->second.up;
}

std::string NodeRegistry::last_error(const std::string& address) const {
  const auto agent = agents_.find(address);
  return agent != agents_.end() ? agent->second.error : "";
}

std::vector<NodeSnapshot> NodeRegistry::snapshot() const {
  if (snapshot_.empty()) {
    snapshot_.reserve(by_name_.size());
    for (const LiveNode* node : nodes()) snapshot_.push_back(snapshot_for_plans(*node));
  }
  return snapshot_;
}

}  // namespace blomers::nodes
