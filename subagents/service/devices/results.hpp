// What the methods "devices.*" say of a device. None of it is secret.
#pragma once

#include <set>
#include <string>

#include "core/json_fwd.hpp"
#include "subagents/devices/probe.hpp"

namespace blomers::agent {

/// The error of a call whose probe was interrupted.
inline constexpr const char* interruption = "the agent's settings changed meanwhile; try again";

/// A device that is polled, with its latest reports.
Json device_json(const snmp::Device& device, const reports::NodeIdentity& node,
                 const reports::Snapshot& latest);

/// Why the device gave no reading at all; empty if it answered.
std::string failure_of(const snmp::ProbeResult& result);

/// The status of a device that was probed, and what it says of itself.
Json probe_json(const std::string& address, const snmp::ProbeResult& result);
/// Its readings, as the "resources" of a snapshot.
Json readings_json(const snmp::ProbeResult& result);

/// Its sysName if that tells it apart, or else its address; with a number added if that is `taken`.
std::string name_for(const std::string& address, const snmp::ProbeResult& result,
                     const std::set<std::string>& taken);

}  // namespace blomers::agent
