// The --format and --Format options of squeue and sinfo, and the tables that they describe.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace blomers::slurm {

/// Values by the name of their field.
using Row = std::map<std::string_view, std::string>;

struct Field {
  std::string_view name;  ///< for --Format
  char letter = 0;        ///< for --format; 0 if it has none
  std::string_view header;
};

struct Column {
  const Field* field = nullptr;  ///< null for a column that has only its suffix
  std::size_t width = 0;         ///< 0 for as wide as each value
  bool right = false;
  std::string suffix;
  bool fitted = false;  ///< as wide as its widest value, and at least `width`
};

/// "%.18i %j" or "%all". What is not a known field is added to `unknown`, and printed as it stands.
std::vector<Column> parse_short_format(std::string_view format, std::span<const Field> fields,
                                       std::vector<std::string>& unknown);
/// "jobid:.18,name:|".
std::vector<Column> parse_long_format(std::string_view format, std::span<const Field> fields,
                                      std::vector<std::string>& unknown);

/// By letters or names, as in "P,-t,i". Numbers within the values sort as numbers. The order is stable.
void sort_rows(std::vector<Row>& rows, std::string_view keys, std::span<const Field> fields);

/// A field that a row lacks is "N/A".
std::string table_text(std::vector<Column> columns, const std::vector<Row>& rows, bool with_header);

/// Cut or padded to `width` bytes, but never within a character.
std::string fit_to_width(std::string_view text, std::size_t width, bool right);

/// The line that --long and --iterate print first.
std::string date_line();

}  // namespace blomers::slurm
