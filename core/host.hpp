// This machine's name.
#pragma once

#include <string>

namespace blomers {

std::string host_name();

}  // namespace blomers
