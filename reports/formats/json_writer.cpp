#include "reports/formats/json_writer.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/json.hpp"

namespace blomers::reports {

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
  separate();
  text_.append("\"").append(name).append("\":");
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::text(std::string_view value) {
  const auto is_plain = [](char byte) { return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\'; };
  // Reports and plans are only read, so a byte that is not UTF-8 becomes U+FFFD, and is not escaped.
  if (!std::ranges::all_of(value, is_plain))
    return raw(Json(value).dump(-1, ' ', false, Json::error_handler_t::replace));
  separate();
  text_.append("\"").append(value).append("\"");
  return *this;
}

JsonWriter& JsonWriter::number(double value) {
  if (!std::isfinite(value)) return raw("null");
  separate();
  append_number(text_, value);
  return *this;
}

JsonWriter& JsonWriter::exact(double value) {
  std::array<char, 32> digits{};
  return raw({digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), value)});
}

JsonWriter& JsonWriter::raw(std::string_view json) {
  separate();
  text_ += json;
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
