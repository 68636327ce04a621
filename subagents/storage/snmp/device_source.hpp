// Reads a device's file systems and disks from HOST-RESOURCES-MIB, UCD-SNMP-MIB and UCD-DISKIO-MIB.
#pragma once

#include <memory>

#include "subagents/smi/device_source.hpp"

namespace blomers::snmp {

std::unique_ptr<DeviceSource> make_storage_device_source();

}  // namespace blomers::snmp
