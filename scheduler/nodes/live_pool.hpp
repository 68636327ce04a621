// The pool as it is now: the registry, fed by the agents' links and kept in the network map.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>

#include "scheduler/nodes/agent_links.hpp"
#include "scheduler/nodes/node_entry.hpp"

namespace blomers::nodes {

/// Empty members let every node through.
struct NodeFilter {
  std::string name;
  std::string site;
  std::string software;
  VersionRange versions;
};

/// The result of nodes.list. It shares the nodes' entries, so that another thread can join them.
struct NodeListing {
  struct Entry {
    std::shared_ptr<const std::string> json;
    std::string alert;  ///< JSON; empty if there is none
    std::string held;   ///< JSON; empty if nothing is
  };

  std::vector<Entry> entries;
  std::vector<AbsentAgent> absent;

  std::string text() const;
};

class LivePool {
 public:
  /// Starts from the stored nodes, all down, and dials no one yet.
  LivePool(wire::EventLoop& loop, const Clock& clock, db::NetworkMap& map, Seconds stale_after,
           std::function<void(Change)> on_capacity_change);
  ~LivePool();

  NodeRegistry& registry() { return registry_; }
  AgentLinks& links() { return links_; }

  void set_file(std::shared_ptr<const model::PoolFile> file);
  /// The speed that the file gives a node, which overrides what is learned.
  std::optional<double> stated_speed(std::string_view node) const;
  /// What the file says of a node; null if nothing.
  const model::NodeEntry* entry_for(std::string_view node) const;
  /// By its agent's settings, or by the file.
  bool is_dedicated(const LiveNode& node) const;
  void set_ceiling(double ceiling);
  /// By node ID; null takes it away. Plans see it from the next change on, or after `replan`.
  void set_forecast(const std::string& id, std::shared_ptr<const prediction::CapacityForecast> forecast);
  bool has_forecasts() const { return !forecasts_.empty(); }
  const run_times::Learner& learner() const { return learner_; }
  void set_learner(run_times::Learner learner);
  void learn(const run_times::Run& run);
  void set_speed(const std::string& node, run_times::NodeSpeed speed);
  /// Plans see it with the next run that is learned.
  void learn_overhead(const std::string& user, Seconds overhead) { learner_.learn_overhead(user, overhead); }
  void replan() { capacity_changed(Change::drift); }
  /// Calls back when a node has come, gone, or begun or ceased to take work.
  void observe_membership(std::function<void()> observer) { observers_.push_back(std::move(observer)); }

  void ask_holdings_of(std::function<HeldByNode()> source) { holdings_ = std::move(source); }
  HeldByNode holdings() const { return holdings_ ? holdings_() : HeldByNode{}; }
  /// By node ID: the JSON of its member "alert" in nodes.list.
  void set_alerts(std::unordered_map<std::string, std::string> alerts) { alerts_ = std::move(alerts); }
  /// Begins and ends the drains that are due, and goes on doing so.
  void follow_drains();
  Timestamp now() const { return clock_.utc(); }

  /// Cheap while nothing changes.
  std::shared_ptr<const Snapshot> snapshot();

  NodeListing listing(const NodeFilter& filter);
  /// A node's part of that, but for what our tasks hold. It is kept until the node changes.
  const std::shared_ptr<const std::string>& listing_of(const LiveNode& node) const;

 private:
  void capacity_changed(Change change);
  void save_changes();

  const Clock& clock_;
  db::NetworkMap& map_;
  std::function<void(Change)> on_capacity_change_;
  std::shared_ptr<const model::PoolFile> file_;
  std::map<std::string, const model::NodeEntry*, std::less<>> entries_;
  std::map<std::string, std::shared_ptr<const prediction::CapacityForecast>> forecasts_;
  run_times::Learner learner_;
  double ceiling_ = 1;
  std::vector<std::function<void()>> observers_;
  std::shared_ptr<const run_times::Learner> learned_;  ///< a copy for snapshots; null once it is behind
  std::shared_ptr<const Snapshot> snapshot_;
  std::map<std::string, db::MappedNode> unsaved_;  ///< what agents announced, which they would announce again
  std::function<HeldByNode()> holdings_;
  std::unordered_map<std::string, std::string> alerts_;
  std::shared_ptr<UserGroups> groups_ = std::make_shared<UserGroups>();
  wire::Timer save_;
  wire::Timer drain_timer_;
  NodeRegistry registry_;
  AgentLinks links_;
};

}  // namespace blomers::nodes
