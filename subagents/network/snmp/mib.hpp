// The subtree blomersNetwork of BLOMERS-MIB.
#pragma once

#include "reports/values.hpp"
#include "subagents/smi/table.hpp"

namespace blomers::snmp {

/// In the order of a walk. They refer to `network`.
std::vector<Table> mib_tables(const reports::Network& network);

}  // namespace blomers::snmp
