// An import's warnings about the constructs that it could not convert.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/error.hpp"

namespace blomers::foreign {

class Notes {
 public:
  /// A cause is reported once, with the first place that it was found at.
  void add(const Location& where, const std::string& cause);
  void ignore(const Location& where, std::string_view construct);

  /// By file and line.
  std::vector<std::string> lines() const;

 private:
  std::map<std::string, Location> places_;
};

/// `parse(text)`, with `where` and `what` added to an InputError that it throws.
template <class Parse>
auto parse_at(const Location& where, std::string_view what, std::string_view text, Parse parse) {
  try {
    return parse(text);
  } catch (const InputError& error) {
    throw InputError(where, std::string(what) + ": " + error.cause());
  }
}

}  // namespace blomers::foreign
