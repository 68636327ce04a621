#include "reports/formats/json_writer.hpp"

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
  text(name);
  text_ += ':';
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::text(std::string_view value) {
  separate();
  const auto is_plain = [](char byte) { return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\'; };
  if (std::ranges::all_of(value, is_plain)) {
    text_.append("\"").append(value).append("\"");
  } else {
    text_ += dump_json(Json(value));
  }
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
