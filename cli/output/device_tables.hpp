// The results of the methods "devices.*", for people.
#pragma once

#include <string>

#include "core/json_fwd.hpp"

namespace blomers::cli {

// Each is empty for an empty list.
std::string device_table(const Json& devices);
std::string discovered_table(const Json& devices);

/// What a device says of itself, then one line for each resource.
std::string describe_device_test(const Json& result);

}  // namespace blomers::cli
