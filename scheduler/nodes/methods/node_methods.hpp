// The methods "nodes.*", and "pool.attach", by which enrolled agents connect.
#pragma once

#include "core/worker.hpp"
#include "scheduler/access/access_methods.hpp"
#include "scheduler/nodes/methods/agent_changes.hpp"

namespace blomers::service {

class HistoryCopy;

class NodeMethods {
 public:
  NodeMethods(wire::Methods& methods, db::NetworkMap& map, GroupCommit& commits, nodes::LivePool& pool,
              const AccessControl& access_control, AccessMethods& access, AgentChanges& changes,
              HistoryCopy& copy);

  /// Brings back the removed nodes of an agent that has joined again, and drops those of a revoked one.
  void restore_nodes_of(const std::string& key_fingerprint);
  void disconnect_agent(const std::string& key_fingerprint);

 private:
  void list(const wire::Call& call);
  void prepare_listing(const nodes::LiveNode& node);
  void forward(const wire::Call& call);
  void ask_agents(const wire::Call& call, const nodes::LiveNode& node, const std::string& method,
                  const Json& params);
  /// `known` is what the node's other agents have answered, or null.
  void ask_copy(const wire::Call& call, const std::string& method, const Json& params, const Json& known);
  void change_settings(const wire::Call& call, const nodes::LiveNode& node, const Json& params);
  std::vector<std::string> agents_up(const nodes::LiveNode& node) const;
  void add(const wire::Call& call);
  void remove(const wire::Call& call);
  void remove_agent(const wire::Call& call, const std::string& address);
  void drain(const wire::Call& call);
  void resume(const wire::Call& call);
  /// Stores the node's state and drains, and puts them in force. `remark` is for the audit log.
  void save_drains(const wire::Call& call, const std::string& action, const db::MappedNode& node,
                   const std::string& remark);
  void revoke(const wire::Call& call);
  void attach(const wire::Call& call);
  void restore_removed(const std::vector<const nodes::LiveNode*>& nodes);
  const nodes::LiveNode& node_named_in(const wire::Call& call) const;

  db::NetworkMap& map_;
  GroupCommit& commits_;
  nodes::LivePool& pool_;
  const AccessControl& access_control_;
  AccessMethods& access_;
  AgentChanges& changes_;
  HistoryCopy& copy_;
  int listings_to_prepare_ = 0;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
  Worker joiner_{1, 256};
};

}  // namespace blomers::service
