// The stored network map: the agents to dial, and the nodes with an endpoint for each resource.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/clock.hpp"
#include "db/sqlite/database.hpp"
#include "reports/node_role.hpp"

namespace blomers::db {

/// A removed node is remembered, or its agent would bring it straight back. The numbers are stored.
enum class AdminState { active = 0, drained = 1, removed = 2 };

/// A time in which a node takes no work.
struct DrainRow {
  Timestamp from;
  std::optional<Timestamp> until;
  std::string reason;

  friend bool operator==(const DrainRow&, const DrainRow&) = default;
};

struct MappedNode {
  std::string id;
  std::string name;
  std::string site;   ///< its location
  std::string owner;  ///< the key fingerprint of the enrolled agent that serves it, if one does
  AdminState admin_state = AdminState::active;
  std::map<std::string, std::string> endpoints;  ///< by resource
  reports::NodeRole role = reports::NodeRole::unstated;
  std::vector<DrainRow> drains;  ///< in order of their starts

  friend bool operator==(const MappedNode&, const MappedNode&) = default;
};

class NetworkMap {
 public:
  explicit NetworkMap(Database& database) : database_(database) {}

  std::vector<std::string> agents();
  void add_agent(const std::string& address);
  void remove_agent(const std::string& address);

  /// In the order in which they were first stored.
  std::vector<MappedNode> nodes();
  /// Stores all of them or none. A node with no endpoint is deleted.
  void save(const std::vector<MappedNode>& nodes);

 private:
  Database& database_;
};

}  // namespace blomers::db
