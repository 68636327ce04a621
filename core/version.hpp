// The version number of blomers.
#pragma once

#include <string_view>

namespace blomers {

std::string_view product_version();

}  // namespace blomers
