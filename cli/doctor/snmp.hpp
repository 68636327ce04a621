// Examines whether an SNMP manager can see the agent's subtree through snmpd.
#pragma once

#include <optional>
#include <string>

#include "cli/doctor/findings.hpp"
#include "wire/net/endpoint.hpp"

namespace blomers::doctor {

struct SnmpAccess {
  std::optional<wire::Endpoint> address;  ///< only the system's own snmpd is found without it
  std::string community = "public";
};

/// Reads HOST or HOST:PORT. Throws an InputError.
wire::Endpoint snmp_address(std::string_view text);

/// `agentx` is the agent's setting of that name, and `agentx_error` its reason for not using it, if any.
void examine_snmp(Findings& findings, std::string_view agentx, const std::string& agentx_error,
                  const SnmpAccess& access);

}  // namespace blomers::doctor
