#include "core/json.hpp"

#include <fmt/core.h>

#include "core/encoding.hpp"
#include "core/error.hpp"
#include "core/raw_bytes.hpp"
#include "core/text.hpp"

namespace blomers {
namespace {

/// Copying or printing a value recurses, so deep nesting is refused before it is built.
void check_json_limits(std::string_view text, const std::string& file, std::size_t max_values) {
  std::size_t values = 1;
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (c == '\\') ++at;
    } else if ((c == ',' || c == '[' || c == '{') && ++values > max_values) {
      throw InputError({file, line_at(text, at)},
                       fmt::format("JSON has more values than the limit of {}", max_values));
    } else if (c == ']' || c == '}') {
      --depth;
    } else if ((c == '[' || c == '{') && ++depth > max_json_nesting) {
      throw InputError({file, line_at(text, at)},
                       fmt::format("JSON is nested deeper than the limit of {}", max_json_nesting));
    }
  }
}

/// The library's message, less its own numbering and position, and less the input that it repeats.
std::string json_fault(std::string_view message) {
  message.remove_prefix(std::min(message.size(), message.find("] ") + 2));
  if (message.starts_with("parse error")) message.remove_prefix(message.find(": ") + 2);
  return "broken JSON: " + printable(utf8_prefix(message, 200));
}

void escape_bytes_in(Json& value) {
  if (value.is_string()) value = escape_raw_bytes(value.get_ref<const std::string&>());
  if (!value.is_structured()) return;
  for (Json& part : value) escape_bytes_in(part);
}

}  // namespace

Json parse_json(std::string_view text, const std::string& file, std::size_t max_values) {
  check_json_limits(text, file, max_values);
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    throw InputError({file, line_at(text, error.byte - 1)}, json_fault(error.what()));
  } catch (const Json::exception& error) {
    throw InputError({file}, json_fault(error.what()));
  }
}

std::string dump_json(const Json& value, int indent) {
  try {
    return value.dump(indent);
  } catch (const Json::type_error&) {  // it is not UTF-8
    Json escaped = value;
    escape_bytes_in(escaped);
    return escaped.dump(indent, ' ', false, Json::error_handler_t::replace);
  }
}

const Json& member(const Json& object, std::string_view key) {
  static const Json null;
  if (!object.is_object()) return null;
  const auto found = object.find(key);
  return found == object.end() ? null : *found;
}

void refuse_member(std::string_view key, std::string_view wanted) {
  throw InputError(fmt::format("{} must be {}", in_quotes(key), wanted));
}

std::optional<double> number_member_between(const Json& object, std::string_view key, double low,
                                            double high) {
  const auto number = optional_member<double>(object, key);
  if (number && (*number < low || *number > high))
    refuse_member(key, fmt::format("from {} to {}", low, high));
  return number;
}

std::vector<std::string> string_list_member(const Json& object, std::string_view key) {
  const Json& list = member(object, key);
  if (!list.is_null() && !list.is_array()) refuse_member(key, "a list of strings");
  std::vector<std::string> strings;
  for (const Json& item : list) {
    if (!item.is_string()) refuse_member(key, "a list of strings");
    strings.push_back(item.get<std::string>());
  }
  return strings;
}

}  // namespace blomers
