// Readers that parse an option's text into a variable, which must outlive them.
#pragma once

#include <string>

#include "core/arguments/command_line.hpp"

namespace blomers::cli {

template <class Value, class Parse>
Command::Reader parse_into(Value& value, Parse parse) {
  return [&value, parse](const std::string& text) { value = parse(text); };
}

/// Sets a member of a JSON object, which lacks it unless the option is given.
template <class Object, class Parse>
Command::Reader member_into(Object& object, const char* key, Parse parse) {
  return [&object, key, parse](const std::string& text) { object[key] = parse(text); };
}

/// `Value` is `Number`, or an optional one.
template <class Value, class Number>
Command::Reader number_into(Value& value, Number low, Number high) {
  return [&value, low, high](const std::string& text) {
    value = static_cast<Number>(parse_whole_number(text, low, high));
  };
}

}  // namespace blomers::cli
