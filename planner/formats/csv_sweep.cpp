#include "planner/formats/csv_sweep.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/encoding.hpp"
#include "core/text.hpp"
#include "planner/formats/execution_reader.hpp"

namespace blomers::formats {
namespace {

class CsvRows {
 public:
  CsvRows(std::string_view text, const std::string& file) : text_(text), file_(file) {
    at_ = std::min(text.size(), text.find_first_not_of(" \n"));
    // Excel's own way to name the separator.
    if (to_lower(text.substr(at_, 4)) == "sep=" &&
        text.substr(std::min(text.size(), at_ + 5)).starts_with('\n')) {
      separator_ = text[at_ + 4];
      at_ += 6;
      return;
    }
    // No variable's name holds a separator, so the first in the heading is the file's.
    const std::size_t first = text.find_first_of(",;\t\n", at_);
    if (first != std::string_view::npos && text[first] != '\n') separator_ = text[first];
  }

  /// The next that is not blank; empty at the end.
  std::vector<std::string> next() {
    while (at_ < text_.size()) {
      row_start_ = at_;
      std::vector<std::string> cells;
      for (bool more = true; more;) {
        cells.push_back(read_cell());
        more = at_ < text_.size() && text_[at_] == separator_;
        at_ = std::min(at_ + 1, text_.size());
      }
      if (!std::ranges::all_of(cells, &std::string::empty)) return cells;
    }
    return {};
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw InputError({file_, line_at(text_, row_start_)}, cause);
  }

 private:
  /// Spaces around a cell are dropped, unless they are within its quotes.
  std::string read_cell() {
    const auto until_separator = [this] {
      const std::size_t end = std::min(text_.size(), text_.find_first_of(std::string{separator_, '\n'}, at_));
      const std::string_view rest = text_.substr(at_, end - at_);
      at_ = end;
      return trim(rest);
    };
    at_ = std::min(text_.size(), text_.find_first_not_of(' ', at_));
    if (!text_.substr(at_).starts_with('"')) return std::string(until_separator());
    std::string cell;
    while (true) {
      const std::size_t quote = text_.find('"', ++at_);
      if (quote == std::string_view::npos) refuse("a quote is not closed");
      cell += text_.substr(at_, quote - at_);
      at_ = quote + 1;
      if (!text_.substr(at_).starts_with('"')) break;
      cell += '"';
    }
    if (!until_separator().empty())
      refuse(R"(text follows a closing quote; within quotes, write a quote as "")");
    return cell;
  }

  std::string_view text_;
  const std::string& file_;
  char separator_ = ',';
  std::size_t at_ = 0;
  std::size_t row_start_ = 0;
};

/// "learning rate" gives "learning_rate".
std::string variable_for_column(std::string heading, const CsvRows& rows) {
  std::ranges::replace_if(
      heading, [](char letter) { return letter == ' ' || letter == '-' || letter == '.'; }, '_');
  if (heading == "PATH")
    rows.refuse("a column named PATH would hide every program; rename it, for example to path");
  try {
    return parse_variable_name(heading);
  } catch (const InputError& error) {
    rows.refuse("the first row must name the columns: " + error.cause());
  }
}

}  // namespace

std::vector<model::Parameter> read_csv_sweep(std::string_view text, const std::string& file) {
  CsvRows rows(text, file);
  std::vector<std::string> headings = rows.next();
  if (headings.empty()) throw InputError({file}, "the file is empty");
  // A spreadsheet writes separators up to its last formatted column.
  while (headings.back().empty()) headings.pop_back();
  std::vector<model::Parameter> columns;
  for (std::string& heading : headings) {
    std::string name = variable_for_column(std::move(heading), rows);
    if (std::ranges::count(columns, name, &model::Parameter::name) > 0)
      rows.refuse("two columns are named " + in_quotes(name));
    columns.push_back({std::move(name), {}, !columns.empty()});
  }
  for (std::vector<std::string> cells = rows.next(); !cells.empty(); cells = rows.next()) {
    while (cells.size() > columns.size() && cells.back().empty()) cells.pop_back();
    if (cells.size() != columns.size())
      rows.refuse(fmt::format(
          "the row has {}, but the first names {}{}", counted(cells.size(), "cell"),
          counted(columns.size(), "column"),
          columns.front().values.empty() ? "; remove any title above the names of the columns" : ""));
    try {
      for (std::size_t column = 0; column < cells.size(); ++column)
        columns[column].values.push_back(parse_shell_text(cells[column]));
    } catch (const InputError& error) {
      rows.refuse("a cell: " + error.cause());
    }
  }
  if (columns.front().values.empty())
    throw InputError({file}, "it has no row below the names of its columns");
  return columns;
}

}  // namespace blomers::formats
