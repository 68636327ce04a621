// A sweep over the rows of a CSV file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "planner/model/execution.hpp"

namespace blomers::formats {

/// One parameter for each column, named by the first row, all varying together. Cells are separated by
/// commas, semicolons or tabs, and quoted as in RFC 4180. `text` is as `decode_text` gives it. Throws an
/// InputError with `file`, the line and the cause.
std::vector<model::Parameter> read_csv_sweep(std::string_view text, const std::string& file);

}  // namespace blomers::formats
