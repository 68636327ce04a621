// Reads a device's system and packages from SNMPv2-MIB and HOST-RESOURCES-MIB.
#pragma once

#include <memory>

#include "subagents/smi/device_source.hpp"

namespace blomers::snmp {

std::unique_ptr<DeviceSource> make_software_device_source();

}  // namespace blomers::snmp
