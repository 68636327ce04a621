// The subtree blomersMemory of BLOMERS-MIB.
#pragma once

#include "reports/values.hpp"
#include "subagents/smi/table.hpp"

namespace blomers::snmp {

/// In the order of a walk. They refer to `memory`.
std::vector<Table> mib_tables(const reports::Memory& memory);

}  // namespace blomers::snmp
