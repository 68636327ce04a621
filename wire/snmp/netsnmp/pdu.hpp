// Net-SNMP's PDUs, owned and converted. For this folder's source files only.
#pragma once

// clang-format off
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/library/large_fd_set.h>
#include <net-snmp/version.h>
// clang-format on

#include <memory>
#include <mutex>
#include <vector>

#include "wire/snmp/varbind.hpp"

namespace blomers::snmp {

struct FreePdu {
  void operator()(netsnmp_pdu* pdu) const { snmp_free_pdu(pdu); }
};
using Pdu = std::unique_ptr<netsnmp_pdu, FreePdu>;

/// Default settings for a session. The first call starts the library, without `init_snmp`, which would
/// parse MIB and configuration files, make folders under /var and wait for a name lookup.
netsnmp_session default_session();

/// The library is not thread-safe. The agent enters it from one thread; the scheduler sends traps and answers
/// AgentX on different ones, which hold this.
std::unique_lock<std::mutex> lock_library();

Pdu make_pdu(int command);
void add_varbind(netsnmp_pdu& pdu, const Oid& name, const Value& value = {});

/// The value of a variable whose type is an OID.
Oid oid_value(const netsnmp_variable_list& variable);
/// Text is cut at 1 KiB.
std::vector<Varbind> varbinds_of(const netsnmp_pdu& pdu);

}  // namespace blomers::snmp
