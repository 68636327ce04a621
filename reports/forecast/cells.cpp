#include "reports/forecast/cells.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers::forecast {
namespace {

constexpr std::string_view no_break_space = "\u00a0";

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

std::string tidied(std::string cell) {
  for (std::size_t at = 0; (at = cell.find(no_break_space, at)) != std::string::npos;)
    cell.replace(at, no_break_space.size(), " ");
  return std::string(trim(cell));
}

bool means_no_value(std::string_view cell) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"", "-", "nan", "na", "n/a", "#n/a", "null", "none"},
      [&](std::string_view word) { return equals_ignoring_case(cell, word); });
}

}  // namespace

std::vector<std::string> split_cells(std::string_view line, char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (const char letter : line) {
    if (letter == '"') {
      quoted = !quoted;
    } else if (letter == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += letter;
    }
  }
  if (quoted) throw InputError("a quote is left open; a cell cannot go on to the next line");
  for (std::string& cell : cells) cell = tidied(std::move(cell));
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

bool looks_like_data(std::string_view cell) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  if (cell.starts_with('.')) cell.remove_prefix(1);
  return !cell.empty() && is_digit(cell.front());
}

std::optional<double> NumberColumn::read(std::string_view cell) {
  if (means_no_value(cell)) return std::nullopt;
  std::string text(trim(cell.substr(0, cell.size() - (cell.ends_with('%') ? 1 : 0))));
  if (text.starts_with('+')) text.erase(0, 1);
  if (text.starts_with("\u2212")) text.replace(0, 3, "-");
  const std::size_t at = text.find_first_of(".,");
  const char mark = at == std::string::npos ? '\0' : text[at];
  if (mark != 0) text[at] = '.';
  const std::optional<double> value = parse_number<double>(text);
  if (!value || std::abs(*value) > 1e30)
    throw InputError(in_quotes(cell) +
                     " is not a number in range; write it like 1234.5, with no unit or grouping");
  if (mark == 0) return value;

  const bool may_group = at > 0 && at <= 4 && text.size() == at + 4 && std::abs(*value) >= 1;
  if (mark == ',' && may_group && ambiguous_.empty()) ambiguous_ = cell;
  if ((mark_ != 0 && mark != mark_) || (mark == '.' && !ambiguous_.empty())) {
    throw InputError(fmt::format(
        "{} and an earlier value differ in their decimal marks; write them like 1234.5, with no grouping",
        in_quotes(cell)));
  }
  if (mark == '.' || !may_group) mark_ = mark;
  return value;
}

}  // namespace blomers::forecast
