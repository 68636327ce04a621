// The subtree blomersSoftware of BLOMERS-MIB.
#include "subagents/smi/conventions.hpp"
#include "subagents/smi/resource_tables.hpp"

namespace blomers::snmp {

std::vector<Table> mib_tables(const reports::Software& software) {
  using reports::Package;
  using reports::Software;
  const Oid root = subtree_of(reports::Resource::software);
  const std::vector<Column<Software>> scalars{
      [](const Software& s) { return as_text(s.system); },
      [](const Software& s) { return as_text(s.kernel); },
      [](const Software& s) { return as_text(s.architecture); },
      [](const Software& s) { return s.packages ? as_gauge(s.packages->size()) : Value{}; },
  };
  const std::vector<Column<Package>> columns{
      [](const Package& p) { return as_text(p.name); },
      [](const Package& p) { return as_text(p.version); },
      [](const Package& p) { return as_text(p.origin); },
  };
  std::vector<Table> tables{Table(below(root, {1}), software, scalars)};
  if (const auto& packages = software.packages) {
    tables.emplace_back(below(root, {2}), *packages, indexes_by_name(*packages), columns);
  }
  return tables;
}

}  // namespace blomers::snmp
