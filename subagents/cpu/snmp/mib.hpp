// The subtree blomersCpu of BLOMERS-MIB.
#pragma once

#include "reports/values.hpp"
#include "subagents/smi/table.hpp"

namespace blomers::snmp {

/// In the order of a walk. They refer to `cpu`.
std::vector<Table> mib_tables(const reports::Cpu& cpu);

}  // namespace blomers::snmp
