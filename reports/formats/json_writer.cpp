#include "reports/formats/json_writer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/encoding.hpp"

namespace blomers::reports {
namespace {

bool stands_for_itself(char byte) {
  return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

/// Appends the character that `text` starts with, and gives its length.
std::size_t append_escaped(std::string& json, std::string_view text) {
  constexpr std::string_view hex = "0123456789abcdef";
  const auto point = first_code_point(text);
  if (!point) {
    json += "\\ufffd";
    return 1;
  }
  if (point->code < ' ') {
    json += "\\u00";
    json += {hex[point->code >> 4], hex[point->code & 15]};
  } else {
    if (point->code == '"' || point->code == '\\') json += '\\';
    json += text.substr(0, point->length);
  }
  return point->length;
}

}  // namespace

void append_number(std::string& text, double value) {
  std::array<char, 32> digits{};
  char* const limit = digits.data() + digits.size();
  // Thirteen digits keep the milliseconds of a time stamp, and drop the noise of binary fractions.
  const int precision = std::abs(value) < 1 ? 9 : 13;
  const bool is_whole = std::abs(value) < 0x1p63 && value == std::trunc(value);
  const auto written =
      is_whole ? std::to_chars(digits.data(), limit, static_cast<std::int64_t>(value))
               : std::to_chars(digits.data(), limit, value, std::chars_format::general, precision);
  text.append(digits.data(), written.ptr);
}

JsonWriter& JsonWriter::key(std::string_view name) {
  text(name);
  text_ += ':';
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::text(std::string_view value) {
  separate();
  text_ += '"';
  while (!value.empty()) {
    const auto run =
        static_cast<std::size_t>(std::ranges::find_if_not(value, stands_for_itself) - value.begin());
    text_ += value.substr(0, run);
    value.remove_prefix(run);
    if (!value.empty()) value.remove_prefix(append_escaped(text_, value));
  }
  text_ += '"';
  return *this;
}

JsonWriter& JsonWriter::number(double value) {
  separate();
  if (std::isfinite(value)) {
    append_number(text_, value);
  } else {
    text_ += "null";
  }
  return *this;
}

JsonWriter& JsonWriter::whole(std::uint64_t value) {
  separate();
  text_ += std::to_string(value);
  return *this;
}

JsonWriter& JsonWriter::flag(bool value) {
  separate();
  text_ += value ? "true" : "false";
  return *this;
}

JsonWriter& JsonWriter::open(char bracket) {
  separate();
  text_ += bracket;
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  text_ += bracket;
  after_value_ = true;
  return *this;
}

void JsonWriter::separate() {
  if (std::exchange(after_value_, true)) text_ += ',';
}

}  // namespace blomers::reports
