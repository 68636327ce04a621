// An event as a notification of BLOMERS-MIB.
#pragma once

#include <vector>

#include "reports/event.hpp"
#include "wire/snmp/varbind.hpp"

namespace blomers::snmp {

/// From snmpTrapOID on; the master puts its own uptime first.
std::vector<Varbind> notification_of(const reports::Event& event);

}  // namespace blomers::snmp
