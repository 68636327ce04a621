// Reads a device's processors from HOST-RESOURCES-MIB and UCD-SNMP-MIB.
#pragma once

#include <memory>

#include "subagents/smi/device_source.hpp"

namespace blomers::snmp {

std::unique_ptr<DeviceSource> make_cpu_device_source();

}  // namespace blomers::snmp
