// The subtree blomersCpu of BLOMERS-MIB.
#include "subagents/smi/conventions.hpp"
#include "subagents/smi/resource_tables.hpp"

namespace blomers::snmp {

std::vector<Table> mib_tables(const reports::Cpu& cpu) {
  using reports::Cpu;
  using reports::Processor;
  const Oid root = subtree_of(reports::Resource::cpu);
  const std::vector<Column<Cpu>> scalars{
      [](const Cpu& c) { return as_gauge(c.count); },
      [](const Cpu& c) { return as_gauge(c.limit_cores, 100); },
      [](const Cpu& c) { return as_share(c.used); },
      [](const Cpu& c) { return as_share(c.user); },
      [](const Cpu& c) { return as_share(c.system); },
      [](const Cpu& c) { return as_share(c.iowait); },
      [](const Cpu& c) { return as_share(c.steal); },
      [](const Cpu& c) { return as_gauge(c.load1, 100); },
      [](const Cpu& c) { return as_gauge(c.load5, 100); },
      [](const Cpu& c) { return as_gauge(c.load15, 100); },
      [](const Cpu& c) { return as_share(c.pressure.some); },
      [](const Cpu& c) { return as_share(c.pressure.full); },
      [](const Cpu& c) { return as_text(c.model); },
      [](const Cpu& c) { return as_gauge(c.frequency_hertz, 1e-6); },
  };
  const std::vector<Column<Processor>> columns{
      [](const Processor& p) { return as_gauge(p.number); },
      [](const Processor& p) { return as_share(p.used); },
      [](const Processor& p) { return as_gauge(p.frequency_hertz, 1e-6); },
  };
  std::vector<std::uint32_t> indexes;
  indexes.reserve(cpu.processors.size());
  for (const Processor& processor : cpu.processors) indexes.push_back(processor.number + 1);
  return {Table(below(root, {1}), cpu, scalars), Table(below(root, {2}), cpu.processors, indexes, columns)};
}

}  // namespace blomers::snmp
