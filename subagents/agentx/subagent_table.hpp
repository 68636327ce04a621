// blomersSubagentTable: each subagent's health, and its settings, which can be written.
#pragma once

#include <string>
#include <vector>

#include "reports/report.hpp"
#include "subagents/polling/control.hpp"
#include "subagents/smi/table.hpp"

namespace blomers::snmp {

struct SubagentRow {
  reports::Resource resource;
  std::string node;
  reports::SharedReport report;  ///< null while it is disabled
  subagents::SubagentSettings settings;
};

/// It refers to `rows`.
Table subagent_table(const std::vector<SubagentRow>& rows);

/// The cells of one row. Processes that serve different resources share the table by registering these.
std::vector<Oid> subagent_cells(reports::Resource resource);

/// Makes in `settings` the change that a SET of `varbind` asks for, or says why not.
ErrorStatus write_setting(const Varbind& varbind, const std::vector<reports::Resource>& served,
                          reports::PerResource<subagents::SubagentSettings>& settings);

}  // namespace blomers::snmp
