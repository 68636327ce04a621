// Walks the lines and fields of the kernel's text, without allocating.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/text.hpp"
#include "core/units.hpp"

namespace blomers::subagents::kernel {

/// Removes and gives the text before the first `separator`, which goes too; all of it if there is none.
constexpr std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view piece = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(piece.size() + 1, text.size()));
  return piece;
}

constexpr std::string_view take_line(std::string_view& text) {
  return take_until(text, '\n');
}

/// Removes and gives the next run of characters that are not blank; empty if there is none.
constexpr std::string_view take_field(std::string_view& text) {
  const auto blank = [](char c) { return c == ' ' || c == '\t' || c == '\n'; };
  const std::string_view::iterator start = std::find_if_not(text.begin(), text.end(), blank);
  const std::string_view::iterator end = std::find_if(start, text.end(), blank);
  text = {end, text.end()};
  return {start, end};
}

constexpr void skip_fields(std::string_view& text, int count) {
  for (; count > 0; --count) take_field(text);
}

template <class Number = std::uint64_t>
std::optional<Number> take_number(std::string_view& text) {
  return parse_number<Number>(take_field(text));
}

template <class Number = std::uint64_t>
std::optional<Number> first_number(std::string_view text) {
  return take_number<Number>(text);
}

/// The number after `key` on the line whose first field is `key`.
inline std::optional<std::uint64_t> number_after(std::string_view text, std::string_view key) {
  while (!text.empty()) {
    std::string_view line = take_line(text);
    if (line.starts_with(key) && take_field(line) == key) return take_number(line);
  }
  return std::nullopt;
}

/// Whether `word` is one of a `list` such as "cpu,cpuacct".
constexpr bool lists(std::string_view list, std::string_view word, char separator = ',') {
  while (!list.empty()) {
    if (take_until(list, separator) == word) return true;
  }
  return false;
}

/// How much a count has grown; 0 if it fell.
constexpr std::uint64_t growth(std::uint64_t before, std::uint64_t after) {
  return after - std::min(before, after);
}

/// The size of `count` units. None from 1 EiB up, which is how the kernel says "no limit", so that sums
/// of sizes cannot overflow.
constexpr std::optional<Bytes> size_of(std::optional<std::uint64_t> count, std::uint64_t unit = 1) {
  if (!count || unit == 0 || *count >= (std::uint64_t{1} << 60) / unit) return std::nullopt;
  return Bytes{static_cast<std::int64_t>(*count * unit)};
}

}  // namespace blomers::subagents::kernel
