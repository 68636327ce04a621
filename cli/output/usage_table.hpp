// The result of usage.get as a table, and as CSV.
#pragma once

#include <string>
#include <vector>

#include "core/json_fwd.hpp"

namespace blomers::cli {

// `keys` are those of "period", "user" and "node" that the rows have.

std::string usage_table(const Json& report, const std::vector<std::string>& keys);
/// It has no row of totals, and a value that was not measured is empty.
std::string usage_csv(const Json& report, const std::vector<std::string>& keys);

}  // namespace blomers::cli
