// Reads the lines of a supervisor, whose words are separated by single spaces.
#pragma once

#include <algorithm>
#include <string_view>

namespace blomers::orders {

/// Takes the first word off `rest`, and the space after it. A word may be empty.
constexpr std::string_view take_word(std::string_view& rest) {
  const std::string_view word = rest.substr(0, rest.find(' '));
  rest.remove_prefix(std::min(rest.size(), word.size() + 1));
  return word;
}

}  // namespace blomers::orders
