// The subtree blomersNetwork of BLOMERS-MIB.
#include "subagents/smi/conventions.hpp"
#include "subagents/smi/resource_tables.hpp"

namespace blomers::snmp {

std::vector<Table> mib_tables(const reports::Network& network) {
  using reports::Interface;
  using reports::Network;
  const Oid root = subtree_of(reports::Resource::network);
  const std::vector<Column<Network>> scalars{
      [](const Network& n) { return as_gauge(n.interfaces.size()); },
  };
  const std::vector<Column<Interface>> columns{
      [](const Interface& i) { return as_text(i.name); },
      [](const Interface& i) { return as_status(i.status); },
      [](const Interface& i) { return as_integer(i.index); },
      [](const Interface& i) { return as_integer(static_cast<int>(i.state) + 1); },
      [](const Interface& i) { return as_truth(i.loopback); },
      [](const Interface& i) { return as_throughput(i.speed); },
      [](const Interface& i) { return as_throughput(i.receive_rate); },
      [](const Interface& i) { return as_throughput(i.transmit_rate); },
      [](const Interface& i) { return as_gauge(i.error_rate, 100); },
      [](const Interface& i) { return as_gauge(i.drop_rate, 100); },
      [](const Interface& i) { return as_counter(i.received_bytes); },
      [](const Interface& i) { return as_counter(i.transmitted_bytes); },
      [](const Interface& i) { return as_counter(i.received_packets); },
      [](const Interface& i) { return as_counter(i.transmitted_packets); },
      [](const Interface& i) { return as_counter(i.receive_errors); },
      [](const Interface& i) { return as_counter(i.transmit_errors); },
      [](const Interface& i) { return as_counter(i.receive_drops); },
      [](const Interface& i) { return as_counter(i.transmit_drops); },
  };
  return {Table(below(root, {1}), network, scalars),
          Table(below(root, {2}), network.interfaces, indexes_by_name(network.interfaces), columns)};
}

}  // namespace blomers::snmp
