// Each resource's subtree of BLOMERS-MIB, which is defined in its folder's snmp/mib.cpp.
#pragma once

#include "reports/values.hpp"
#include "subagents/smi/table.hpp"

namespace blomers::snmp {

// The tables are in the order of a walk, and refer to the values.
std::vector<Table> mib_tables(const reports::Cpu& cpu);
std::vector<Table> mib_tables(const reports::Memory& memory);
std::vector<Table> mib_tables(const reports::Network& network);
std::vector<Table> mib_tables(const reports::Storage& storage);
std::vector<Table> mib_tables(const reports::Software& software);
std::vector<Table> mib_tables(const reports::Gpus& gpus);

}  // namespace blomers::snmp
