// The subtree blomersStorage of BLOMERS-MIB.
#pragma once

#include "reports/values.hpp"
#include "subagents/smi/table.hpp"

namespace blomers::snmp {

/// In the order of a walk. They refer to `storage`.
std::vector<Table> mib_tables(const reports::Storage& storage);

}  // namespace blomers::snmp
