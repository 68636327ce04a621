// BLOMERS-MIB as one ordered view of a node's latest reports.
#pragma once

#include <string>
#include <vector>

#include "reports/latest.hpp"
#include "subagents/agentx/served_mib.hpp"
#include "subagents/agentx/subagent_table.hpp"
#include "subagents/polling/control.hpp"

namespace blomers::snmp {

/// What one process serves. `latest` and `control` must outlive whoever is given this.
struct ServedNode {
  std::string name;
  std::vector<reports::Resource> resources;  ///< that have a subtree, rising
  const reports::LatestReports& latest;
  subagents::Control& control;
};

class MibView final : public OrderedValues {
 public:
  explicit MibView(const ServedNode& node) : node_(node) {}

  /// Moves on to the latest reports, so that all the values of one request are of one sample.
  void refresh();

  Value get(const Oid& name) override;
  std::optional<Varbind> after(const Oid& name) override;

 private:
  struct Subtree {
    reports::SharedReport report;
    std::optional<std::vector<Table>> tables;  ///< made when they are first asked for
  };

  const std::vector<Table>& tables(reports::Resource resource);
  std::vector<SubagentRow> subagent_rows() const;

  const ServedNode& node_;
  reports::PerResource<Subtree> subtrees_;
};

}  // namespace blomers::snmp
