// The subtree blomersMemory of BLOMERS-MIB.
#include "subagents/smi/conventions.hpp"
#include "subagents/smi/resource_tables.hpp"

namespace blomers::snmp {

std::vector<Table> mib_tables(const reports::Memory& memory) {
  using reports::Memory;
  const Oid root = subtree_of(reports::Resource::memory);
  const std::vector<Column<Memory>> scalars{
      [](const Memory& m) { return as_size(m.total); },
      [](const Memory& m) { return as_size(m.available); },
      [](const Memory& m) { return as_share(used_share(m)); },
      [](const Memory& m) { return as_size(m.cached); },
      [](const Memory& m) { return as_size(m.limit); },
      [](const Memory& m) { return as_size(m.swap_total); },
      [](const Memory& m) { return as_size(m.swap_free); },
      [](const Memory& m) { return as_share(m.pressure.some); },
      [](const Memory& m) { return as_share(m.pressure.full); },
  };
  return {Table(below(root, {1}), memory, scalars)};
}

}  // namespace blomers::snmp
