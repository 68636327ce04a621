// Sends an SNMPv2c notification straight to a manager, with no snmpd between.
#pragma once

#include <string>
#include <vector>

#include "core/units.hpp"
#include "wire/snmp/varbind.hpp"

namespace blomers::snmp {

struct Trap {
  Oid type;
  Seconds uptime{0};
  std::vector<Varbind> objects;
};

/// `peer` is as in a Login. Throws an Error if the datagram cannot be sent; nothing tells whether it arrived.
void send_trap(std::string peer, std::string community, const Trap& trap);

}  // namespace blomers::snmp
