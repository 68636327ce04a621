// The pool as it is now: the roster, fed by the agents' links and kept in the network map.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "scheduler/pool/agent_links.hpp"

namespace blomers::pool {

/// Empty members let every node through.
struct NodeFilter {
  std::string name;
  std::string site;
  std::string software;
  VersionRange versions;
};

class LivePool {
 public:
  /// Starts from the stored nodes, all stale, and dials no one yet.
  LivePool(wire::EventLoop& loop, const Clock& clock, db::NetworkMap& map, Seconds stale_after,
           std::function<void(Change)> on_capacity_change);
  ~LivePool();

  Roster& roster() { return roster_; }
  AgentLinks& links() { return links_; }

  void set_file(std::shared_ptr<const model::PoolFile> file);
  /// Cheap while nothing changes.
  std::shared_ptr<const Snapshot> snapshot();

  /// The result of nodes.list, as JSON text.
  std::string listing(const NodeFilter& filter);

 private:
  void capacity_changed(Change change);
  void save_changes();
  const std::string& listing_of(const LiveNode& node) const;

  db::NetworkMap& map_;
  std::function<void(Change)> on_capacity_change_;
  std::shared_ptr<const model::PoolFile> file_;
  std::map<std::string, const model::NodeEntry*, std::less<>> entries_;
  std::shared_ptr<const Snapshot> snapshot_;
  std::map<std::string, db::MappedNode> unsaved_;  ///< what agents announced, which they would announce again
  wire::Timer save_;
  Roster roster_;
  AgentLinks links_;
};

}  // namespace blomers::pool
