// Small operations on UTF-8 text. Letter case means ASCII letter case.
#pragma once

#include <charconv>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace blomers {

/// Without the spaces, tabs and line ends at either end.
std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
bool equals_ignoring_case(std::string_view a, std::string_view b);

/// The non-empty pieces between any of the `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = " \t\r\n");

/// The whole of `text` as a finite number, whatever the locale.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  if constexpr (std::is_floating_point_v<Number>) {
    if (!std::isfinite(value)) return std::nullopt;
  }
  return value;
}

/// `text` made safe for one line of a terminal or a log: controls and broken UTF-8 become escapes.
std::string printable(std::string_view text);

/// A user's `text` for a message: printable, in double quotes, and shortened if it is long.
std::string in_quotes(std::string_view text);

/// "1 node", "3 nodes".
std::string counted(std::size_t count, std::string_view noun);

/// `text` as one CSV field: quoted if need be, and with a leading "'" if a spreadsheet would run it as a
/// formula.
std::string csv_field(std::string_view text);

/// "; did you mean ...?" if one of `known` is a likely correction of `word`, else nothing.
std::string did_you_mean(std::string_view word, std::span<const std::string_view> known);

}  // namespace blomers
