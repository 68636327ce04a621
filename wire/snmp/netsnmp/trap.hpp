// Sends a notification of SNMP version 2c or 3 straight to a manager, with no snmpd between.
#pragma once

#include <string>
#include <vector>

#include "core/clock.hpp"
#include "wire/snmp/netsnmp/login.hpp"
#include "wire/snmp/varbind.hpp"

namespace blomers::snmp {

struct Trap {
  Oid type;
  Seconds uptime{0};
  std::vector<Varbind> objects;
};

/// In version 3, the sender of a trap is the authoritative engine (RFC 3414).
struct TrapEngine {
  std::string id;  ///< its bytes
  /// A manager drops a trap whose engine's clock has gone back. So that clock is made of the time of day, and
  /// needs no stored count of restarts.
  Timestamp now;
};

/// From any thread. Throws an Error if the datagram cannot be sent; nothing tells whether it arrived.
void send_trap(Login login, const TrapEngine& engine, const Trap& trap);

}  // namespace blomers::snmp
