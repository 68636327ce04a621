// An event as a notification of BLOMERS-MIB.
#pragma once

#include <vector>

#include "reports/event.hpp"
#include "wire/snmp/varbind.hpp"

namespace blomers::snmp {

/// Whether the MIB has a notification for it.
constexpr bool has_notification(reports::EventKind kind) {
  return kind <= reports::EventKind::recovered;
}

/// From snmpTrapOID on; the master puts its own uptime first.
std::vector<Varbind> notification_of(const reports::Event& event);

}  // namespace blomers::snmp
