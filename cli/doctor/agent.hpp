// Examines the agent of this machine: its disk, its subagents, its connection to the pool, and SNMP.
#pragma once

#include <filesystem>

#include "cli/doctor/findings.hpp"
#include "cli/doctor/snmp.hpp"

namespace blomers::doctor {

void examine_agent(Findings& findings, const std::filesystem::path& state_folder, const SnmpAccess& snmp);

/// Adds a finding for each part of an agent's `snapshot` that has a fault. False if there is one.
bool check_snapshot(Findings& findings, const Json& snapshot);

/// Asks for a role if `node`, an entry of nodes.list, is a device that has none.
void check_role(Findings& findings, const Json& node);

/// What to do about the SNMP device `name`, whose reports fail with `cause`.
std::string device_remedy(const std::string& name, std::string_view cause);

}  // namespace blomers::doctor
