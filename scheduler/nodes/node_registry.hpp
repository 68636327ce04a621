// Which nodes the pool has, which agent serves each, and what they last measured.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/clock.hpp"
#include "core/error.hpp"
#include "db/scheduler/network_map.hpp"
#include "reports/resource.hpp"
#include "scheduler/nodes/gpu_offer.hpp"
#include "scheduler/nodes/snapshot.hpp"

namespace blomers::reports {
class FlatReport;
}

namespace blomers::nodes {

/// To the agent that serves one resource of a node.
enum class Link : std::uint8_t { none, down, up };

struct LiveNode : db::MappedNode {
  Measurements measurements;
  /// The latest of each resource, whole; null before the first.
  reports::PerResource<std::shared_ptr<const reports::FlatReport>> reports;
  /// These restate `endpoints`, which is too slow to read for every node of a large pool.
  reports::PerResource<Link> links;
  bool is_heard = false;  ///< any of its agents is up
  OwnUse own_use;
  std::optional<Timestamp> seen;
  std::optional<Capacity> capacity;   ///< the one that plans use
  std::string unavailable = "stale";  ///< "stale" (down), "drained", "unmeasured", or empty
  bool is_down = true;                ///< also while it is drained
  bool over_snmp = false;
  reports::OwnerState owner_state;
  GpuOffer gpu_offer;
  bool in_drain = false;  ///< one with an end has begun; plans may count on the node after it
  mutable std::shared_ptr<const std::string> listing;  ///< its JSON in nodes.list; reset by every change

  bool is_monitored() const { return role == reports::NodeRole::monitor; }
  bool is_served(reports::Resource resource) const { return links[resource] != Link::none; }
  /// The owner's hours are left out, since plans know them.
  std::optional<reports::Pause> pause() const {
    const auto& pause = owner_state.pause;
    return pause && pause->cause != reports::Pause::Cause::hours ? pause : std::nullopt;
  }
  /// The part of it that is stored.
  const db::MappedNode& mapped() const { return *this; }
};

/// Whether an agent that runs on the node itself is reached over loopback or a Unix socket.
bool has_loopback_agent(const LiveNode& node);

/// What a plan needs of it, but for its forecast.
NodeSnapshot snapshot_of(const LiveNode& node);

/// A node as an agent announces it.
struct AnnouncedNode {
  std::string id;
  std::string name;
  std::string site;
  std::vector<std::string> resources;
  reports::NodeRole role = reports::NodeRole::unstated;
  bool over_snmp = false;
};

/// An agent claims a node that enrolled with another key, as each copy of one image does.
class NodeIdTaken : public Error {
 public:
  using Error::Error;
};

enum class Change {
  drift,       ///< a node has somewhat more or less free
  membership,  ///< a node came, went, or began or ceased to take work
};

/// Plain logic: it knows agents by their addresses alone, and has no socket, clock or database.
class NodeRegistry {
 public:
  struct Events {
    std::function<void(Change)> capacity_changed;            ///< a new plan is due
    std::function<void(const db::MappedNode&)> map_changed;  ///< one with no endpoint has left
  };

  using ReportObserver = std::function<void(const LiveNode&, const reports::FlatReport&)>;

  NodeRegistry(const std::vector<db::MappedNode>& stored, Events events);

  /// The agent at `address` is up, and serves exactly these nodes. `owner` is its key's fingerprint
  /// if it is enrolled. Throws an Error, changing nothing, if one of them is another agent's.
  void agent_up(const std::string& address, const std::string& owner,
                const std::vector<AnnouncedNode>& announced_nodes);
  /// The agent is down, and so are its nodes; an agent that has moved may take them.
  void agent_down(const std::string& address, const std::string& cause);
  /// The agent at `from` has turned out to be the one at `to`, which takes over its nodes.
  void move_agent(const std::string& from, const std::string& to);
  /// The agent is no longer dialled, and its nodes leave.
  void forget_agent(const std::string& address);

  /// Ignored unless that agent serves that resource of that node.
  void apply_report(const std::string& address, const std::string& id, const std::string& resource,
                    const Json& report, Timestamp now);
  /// Calls back after each report that is taken.
  void on_report(ReportObserver observer) { report_observers_.push_back(std::move(observer)); }
  void set_own_use(const std::string& name, const OwnUse& use);
  /// For the machine that the agent at `address` runs on.
  void set_owner_state(const std::string& address, const reports::OwnerState& state);
  /// `source` gives the IDs of the GPUs that our tasks hold on the node of a name.
  void ask_own_gpus_of(std::function<std::set<std::string>(const std::string&)> source) {
    own_gpus_ = std::move(source);
  }
  void set_admin_state(const std::string& id, db::AdminState admin_state);
  void set_drains(const std::string& id, std::vector<db::DrainRow> drains);
  /// Begins and ends the drains that are due. Gives the time of the next such change.
  std::optional<Timestamp> follow_drains(Timestamp now);

  /// By name or ID. Null if there is none, or it was removed.
  const LiveNode* find(const std::string& node) const;
  /// By name, without those removed.
  std::vector<const LiveNode*> nodes() const;
  /// Those that the agent serves, removed ones too.
  std::vector<const LiveNode*> nodes_of(const std::string& address) const;
  std::vector<const LiveNode*> owned_by(const std::string& owner) const;

  bool is_up(const std::string& address) const;
  /// Why the agent is down, as far as is known.
  std::string last_error(const std::string& address) const;
  std::vector<NodeSnapshot> snapshot() const;

 private:
  struct AgentState {
    bool up = false;
    std::string error;  ///< empty until an attempt has failed
    std::set<std::string> nodes;
  };

  void check_claim(const std::string& address, const std::string& owner,
                   const AnnouncedNode& announced) const;
  void claim(const std::string& address, const std::string& owner, const AnnouncedNode& announced);
  void release(const std::string& address, const std::string& id);
  void list_by_name(LiveNode& node, const std::string& wanted);
  void unlist(const LiveNode& node);
  void update_links(LiveNode& node);
  void update_capacity(LiveNode& node);
  void membership_changed();
  void drifted(const LiveNode& node);
  void intern(std::shared_ptr<const Inventory>& inventory);

  Events events_;
  std::vector<ReportObserver> report_observers_;
  std::function<std::set<std::string>(const std::string&)> own_gpus_;
  std::unordered_map<std::string, LiveNode> nodes_;
  std::map<std::string, LiveNode*> by_name_;
  // A walk of a large pool's map takes milliseconds, so these are kept. Each is empty until it is needed.
  mutable std::vector<const LiveNode*> listed_;
  mutable std::vector<NodeSnapshot> snapshot_;
  std::unordered_map<std::string, AgentState> agents_;
  std::deque<std::weak_ptr<const Inventory>> inventories_;  ///< the latest that differ
};

}  // namespace blomers::nodes
