// The results of "blomers report" as CSV, with times in UTC and numbers in their own units.
#pragma once

#include <string>
#include <string_view>

#include "core/json_fwd.hpp"

namespace blomers::cli {

/// `kind` is that of the result, as the root of its XML names it: "snapshot", "history" and so on.
std::string report_csv(std::string_view kind, const Json& result);

}  // namespace blomers::cli
