// Tells the file systems that live in memory, which SNMP devices list as fixed disks.
#pragma once

#include <string_view>

namespace blomers::reports {

/// Goes by the mounted `device`, such as "tmpfs", if that is known, and otherwise by where such file systems
/// are usually mounted.
bool is_memory_mount(std::string_view mount_point, std::string_view device);

}  // namespace blomers::reports
