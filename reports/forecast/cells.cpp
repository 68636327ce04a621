#include "reports/forecast/cells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers::forecast {
namespace {

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

std::string tidied(std::string cell) {
  for (const std::string_view space : {"\u00a0", "\u202f", "\u2009"}) {
    for (std::size_t at = 0; (at = cell.find(space, at)) != std::string::npos;)
      cell.replace(at, space.size(), " ");
  }
  return std::string(trim(cell));
}

/// Whether `digits` is a whole number in groups, as "1,234,567" or India's "12,34,567".
bool is_grouped(std::string_view digits, char mark) {
  const std::vector<std::string_view> groups = split(digits, {&mark, 1});
  if (groups.size() < 2 || std::ranges::count(digits, mark) + 1 != std::ssize(groups)) return false;
  const auto is_middle = [](std::string_view group) { return group.size() == 2 || group.size() == 3; };
  return groups[0].size() <= 3 && groups[0][0] != '0' && groups.back().size() == 3 &&
         std::all_of(groups.begin() + 1, groups.end(), is_middle) &&
         std::ranges::all_of(digits, [&](char letter) { return is_digit(letter) || letter == mark; });
}

/// A cell's number, with what it shows of how the column is written.
struct WrittenNumber {
  double value = 0;
  char decimal_mark = 0;
  bool has_groups = false;
  bool is_doubtful = false;
};

WrittenNumber parse_written_number(std::string_view cell) {
  std::string_view rest = trim(cell.substr(0, cell.size() - (cell.ends_with('%') ? 1 : 0)));
  const bool negative = rest.starts_with('-') || rest.starts_with("\u2212");
  if (negative || rest.starts_with('+')) rest.remove_prefix(rest.starts_with("\u2212") ? 3 : 1);
  std::string text(rest);
  WrittenNumber number;
  constexpr std::string_view marks = ".,' ";
  if (const std::size_t first = text.find_first_of(marks); first != std::string::npos) {
    const char mark = text[first];
    const std::size_t last = text.find_last_of(marks);
    const bool may_be_decimal = mark == '.' || mark == ',';
    const bool groups = is_grouped(rest.substr(0, text[last] == mark ? rest.size() : last), mark);
    number.is_doubtful = groups && may_be_decimal && first == last;
    number.has_groups = groups && !number.is_doubtful;
    if (number.has_groups) std::erase(text, mark);
    if (number.has_groups && may_be_decimal) number.decimal_mark = mark == '.' ? ',' : '.';
  }
  if (const std::size_t at = text.find_first_of(".,"); at != std::string::npos)
    number.decimal_mark = std::exchange(text[at], '.');
  const std::optional<double> value = parse_number<double>(text);
  if (!value || text.starts_with('-') || *value > 1e30)
    throw InputError(in_quotes(cell) + " is not a number in range; write it like 1234.5, with no unit");
  number.value = negative ? -*value : *value;
  return number;
}

}  // namespace

bool means_no_value(std::string_view cell) {
  // A spreadsheet's errors are named in its user's language.
  const bool is_error = (cell.starts_with('#') && std::ranges::none_of(cell.substr(1, 1), is_digit)) ||
                        cell.starts_with("Err:");
  return is_error || std::ranges::any_of(
                         std::initializer_list<std::string_view>{"", "-", "nan", "na", "n/a", "null", "none"},
                         [&](std::string_view word) { return equals_ignoring_case(cell, word); });
}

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

void NumberColumn::read(std::string_view cell) {
  if (means_no_value(cell)) return values_.push_back(std::nullopt);
  const WrittenNumber number = parse_written_number(cell);
  if (number.is_doubtful) {
    Doubtful& doubtful = doubtful_[number.decimal_mark];
    if (doubtful.rows.empty()) doubtful.first = cell;
    doubtful.rows.push_back(values_.size());
  } else if (number.decimal_mark != 0) {
    if (decimal_mark_ != 0 && number.decimal_mark != decimal_mark_) {
      throw InputError(fmt::format(
          "{} and an earlier value differ in their decimal marks; write them like 1234.5", in_quotes(cell)));
    }
    decimal_mark_ = number.decimal_mark;
  }
  has_groups_ |= number.has_groups;
  values_.emplace_back(number.value);
}

std::vector<std::optional<double>> NumberColumn::finish() && {
  const char decimal_mark = decimal_mark_ != 0 ? decimal_mark_ : '.';
  for (const auto& [mark, doubtful] : doubtful_) {
    if (mark == decimal_mark) continue;
    if (!has_groups_ || decimal_mark_ == 0) {
      throw InputError(fmt::format("the {} in {} may mark decimals or thousands; write numbers like 1234.5",
                                   mark == ',' ? "comma" : "point", in_quotes(doubtful.first)));
    }
    for (const std::size_t row : doubtful.rows) values_[row] = std::round(values_[row].value_or(0) * 1000);
  }
  return std::move(values_);
}

}  // namespace blomers::forecast
