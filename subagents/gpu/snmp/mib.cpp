// The subtree blomersGpu of BLOMERS-MIB.
#include "subagents/smi/conventions.hpp"
#include "subagents/smi/resource_tables.hpp"

namespace blomers::snmp {

std::vector<Table> mib_tables(const reports::Gpus& gpus) {
  using reports::Gpu;
  using reports::Gpus;
  const Oid root = subtree_of(reports::Resource::gpu);
  const std::vector<Column<Gpus>> scalars{
      [](const Gpus& all) { return as_gauge(all.items.size()); },
      [](const Gpus& all) { return as_text(all.driver); },
  };
  const std::vector<Column<Gpu>> columns{
      [](const Gpu& g) { return as_text(g.name); },
      [](const Gpu& g) { return as_status(g.status); },
      [](const Gpu& g) { return as_text(g.error); },
      [](const Gpu& g) { return as_text(g.vendor); },
      [](const Gpu& g) { return as_text(g.model); },
      [](const Gpu& g) { return as_text(g.uuid); },
      [](const Gpu& g) { return as_share(g.used); },
      [](const Gpu& g) { return as_size(g.total); },
      [](const Gpu& g) { return as_size(g.available); },
      [](const Gpu& g) { return as_gauge(g.temperature_celsius, 100); },
      [](const Gpu& g) { return as_gauge(g.power_watts, 100); },
      [](const Gpu& g) { return as_counter(g.energy_joules); },
      [](const Gpu& g) { return as_gauge(g.task_processes); },
      [](const Gpu& g) { return as_gauge(g.other_processes); },
  };
  return {Table(below(root, {1}), gpus, scalars),
          Table(below(root, {2}), gpus.items, indexes_by_name(gpus.items), columns)};
}

}  // namespace blomers::snmp
