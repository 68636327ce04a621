#include "db/scheduler/network_map.hpp"

namespace blomers::db {

std::vector<std::string> NetworkMap::agents() {
  std::vector<std::string> addresses;
  for (Statement row = database_.query("SELECT address FROM agents"); row.next();)
    addresses.push_back(row.text(0));
  return addresses;
}

void NetworkMap::add_agent(const std::string& address) {
  database_.run("INSERT OR IGNORE INTO agents VALUES (?)", address);
}

void NetworkMap::remove_agent(const std::string& address) {
  database_.run("DELETE FROM agents WHERE address = ?", address);
}

std::vector<MappedNode> NetworkMap::nodes() {
  std::vector<MappedNode> nodes;
  Statement row = database_.query(
      "SELECT id, name, site, owner, standing, resource, address, role"
      " FROM nodes JOIN endpoints ON node = id ORDER BY nodes.rowid");
  while (row.next()) {
    if (nodes.empty() || nodes.back().id != row.text(0)) {
      nodes.push_back({row.text(0),
                       row.text(1),
                       row.text(2),
                       row.text(3),
                       static_cast<AdminState>(row.integer(4)),
                       {},
                       static_cast<reports::NodeRole>(row.integer(7))});
    }
    nodes.back().endpoints[row.text(5)] = row.text(6);
  }
  std::map<std::string, std::vector<DrainRow>> drains;
  for (Statement drain = database_.query("SELECT * FROM drains ORDER BY start"); drain.next();) {
    drains[drain.text(0)].push_back(
        {from_unix_seconds(drain.real(1)),
         drain.is_null(2) ? std::nullopt : std::optional(from_unix_seconds(drain.real(2))), drain.text(3)});
  }
  for (MappedNode& node : nodes) node.drains = std::move(drains[node.id]);
  return nodes;
}

void NetworkMap::save(const std::vector<MappedNode>& nodes) {
  database_.transaction([&] {
    for (const MappedNode& node : nodes) {
      if (node.endpoints.empty()) {
        database_.run("DELETE FROM nodes WHERE id = ?", node.id);
        continue;
      }
      database_.run(
          "INSERT INTO nodes VALUES (?1, ?2, ?3, ?4, ?5, ?6)"
          " ON CONFLICT DO UPDATE SET name = ?2, site = ?3, owner = ?4, standing = ?5, role = ?6",
          node.id, node.name, node.site, node.owner, static_cast<int>(node.admin_state),
          static_cast<int>(node.role));
      database_.run("DELETE FROM endpoints WHERE node = ?", node.id);
      for (const auto& [resource, address] : node.endpoints) {
        database_.run("INSERT INTO endpoints VALUES (?, ?, ?)", node.id, resource, address);
      }
      database_.run("DELETE FROM drains WHERE node = ?", node.id);
      for (const auto& [from, until, reason] : node.drains) {
        database_.run("INSERT INTO drains VALUES (?, ?, ?, ?)", node.id, unix_seconds(from),
                      until ? std::optional(unix_seconds(*until)) : std::nullopt, reason);
      }
    }
  });
}

}  // namespace blomers::db
