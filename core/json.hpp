// JSON, read within limits and written as valid UTF-8. For source files: headers use json_fwd.hpp.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "core/json_fwd.hpp"

namespace blomers {

constexpr int max_json_nesting = 64;

/// Throws an InputError with the line and the cause; `file` is the name that it gives. A value
/// takes many times more memory than its text, so a caller that reads untrusted input sets `max_values`.
Json parse_json(std::string_view text, const std::string& file = "", std::size_t max_values = SIZE_MAX);

/// One line, or indented by `indent`. Bytes that are not UTF-8 are escaped, as in core/raw_bytes.hpp.
std::string dump_json(const Json& value, int indent = -1);

/// The member `key` of `object`, or null if there is none or `object` is no object.
const Json& member(const Json& object, std::string_view key);

/// Throws an InputError that says that the member `key` should be `wanted`, such as "a number".
[[noreturn]] void refuse_member(std::string_view key, std::string_view wanted);

/// The member `key` as a string, number or boolean, if it is there and not null. Throws an
/// InputError if it has another type or does not fit.
template <class Value>
std::optional<Value> optional_member(const Json& object, std::string_view key) {
  const Json& found = member(object, key);
  if (found.is_null()) return std::nullopt;
  if constexpr (std::is_same_v<Value, bool>) {
    if (!found.is_boolean()) refuse_member(key, "true or false");
  } else if constexpr (std::is_integral_v<Value>) {
    const bool fits = found.is_number_unsigned()
                          ? std::in_range<Value>(found.get<std::uint64_t>())
                          : found.is_number_integer() && std::in_range<Value>(found.get<std::int64_t>());
    if (!fits) refuse_member(key, "a whole number in range");
  } else if constexpr (std::is_floating_point_v<Value>) {
    if (!found.is_number()) refuse_member(key, "a number");
  } else {
    if (!found.is_string()) refuse_member(key, "a string");
  }
  return found.get<Value>();
}

/// As `optional_member`, and throws if it is missing.
template <class Value>
Value required_member(const Json& object, std::string_view key) {
  std::optional<Value> value = optional_member<Value>(object, key);
  if (!value) refuse_member(key, "given");
  return *std::move(value);
}

/// As `optional_member`, and throws if the number is not from `low` to `high`.
std::optional<double> number_member_between(const Json& object, std::string_view key, double low,
                                            double high);

/// The member `key` as a list of strings; none if it is missing.
std::vector<std::string> string_list_member(const Json& object, std::string_view key);

}  // namespace blomers
