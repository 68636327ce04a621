// Reads a device's interfaces from IF-MIB.
#pragma once

#include <memory>

#include "subagents/smi/device_source.hpp"

namespace blomers::snmp {

std::unique_ptr<DeviceSource> make_network_device_source();

}  // namespace blomers::snmp
