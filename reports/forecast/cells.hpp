// The cells of a line of CSV, and the numbers in them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace blomers::forecast {

/// Trimmed and unquoted, without the empty ones at the end. Throws an InputError if a quote is left open.
std::vector<std::string> split_cells(std::string_view line, char separator);

/// Whether it begins as a date or a number does, and so is no heading.
bool looks_like_data(std::string_view cell);

/// Reads a column's numbers, and keeps to one decimal mark throughout.
class NumberColumn {
 public:
  /// Nothing for a cell that says that there is no value, such as "" or "NaN". Throws an InputError.
  std::optional<double> read(std::string_view cell);

  /// The first cell such as "1,234", if no other has shown whether its comma is a decimal mark.
  std::string ambiguous() const { return mark_ == 0 ? ambiguous_ : ""; }

 private:
  char mark_ = 0;
  std::string ambiguous_;
};

}  // namespace blomers::forecast
