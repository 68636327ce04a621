// Examines the agent of this machine: its disk, its subagents, its way to the pool, and SNMP.
#pragma once

#include <filesystem>

#include "cli/doctor/findings.hpp"
#include "cli/doctor/snmp.hpp"

namespace blomers::doctor {

void examine_agent(Findings& examination, const std::filesystem::path& state_folder, const SnmpAccess& snmp);

/// Adds a finding for each part of an agent's `snapshot` that is unwell. False if there is one.
bool check_snapshot(Findings& examination, const Json& snapshot);

}  // namespace blomers::doctor
