// The subtree blomersSoftware of BLOMERS-MIB.
#pragma once

#include "reports/values.hpp"
#include "subagents/smi/table.hpp"

namespace blomers::snmp {

/// In the order of a walk. They refer to `software`.
std::vector<Table> mib_tables(const reports::Software& software);

}  // namespace blomers::snmp
