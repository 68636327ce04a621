// The cells of a line of CSV, and the numbers in them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace blomers::forecast {

/// Trimmed and unquoted, without the empty ones at the end. Throws an InputError if a quote is left open.
std::vector<std::string> split_cells(std::string_view line, char separator);

/// Whether it begins as a date or a number does, and so is no heading.
bool looks_like_data(std::string_view cell);

/// Whether it says that there is no value, as "", "NaN" and a spreadsheet's "#DIV/0!" do.
bool means_no_value(std::string_view cell);

/// Reads a column's numbers. Whether "1,234" has a decimal mark or a thousands mark is told by the whole
/// column.
class NumberColumn {
 public:
  /// Throws an InputError with the cause.
  void read(std::string_view cell);

  /// For each cell, its number if it has one. Throws an InputError if they could be read in two ways.
  std::vector<std::optional<double>> finish() &&;

 private:
  /// Cells such as "1,234", which are read as decimals until the column shows otherwise.
  struct Doubtful {
    std::vector<std::size_t> rows;
    std::string first;
  };

  std::vector<std::optional<double>> values_;
  char decimal_mark_ = 0;
  bool has_groups_ = false;
  std::map<char, Doubtful> doubtful_;  ///< by mark
};

}  // namespace blomers::forecast
