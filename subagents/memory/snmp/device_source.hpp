// Reads a device's memory from HOST-RESOURCES-MIB and UCD-SNMP-MIB.
#pragma once

#include <memory>

#include "subagents/smi/device_source.hpp"

namespace blomers::snmp {

std::unique_ptr<DeviceSource> make_memory_device_source();

}  // namespace blomers::snmp
