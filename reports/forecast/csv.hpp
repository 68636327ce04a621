// Reads a series from CSV, as programs and spreadsheets write it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/forecast/samples.hpp"

namespace blomers::forecast {

constexpr Bytes max_csv_size = mebibytes(256);

/// `text` as `read_text_file` gives it. `column` names the values' column where there are several. Gives
/// at least one sample, in order of time, with the mean of any that share a time. A row with no value is a
/// gap, and totals are left out. Throws an InputError with `file`, the line and the cause.
std::vector<Sample> read_samples(std::string_view text, const std::string& file,
                                 std::string_view column = "");

}  // namespace blomers::forecast
