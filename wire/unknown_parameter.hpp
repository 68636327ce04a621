// How a client can tell that a service is too old to know one of a call's params.
#pragma once

#include <string_view>

namespace blomers::wire {

/// Every release begins its refusal with these words. They must not change, since its error code is that of
/// any invalid params.
constexpr std::string_view unknown_parameter_words = "unknown parameter";

/// Whether `message` refuses the parameter `name` as unknown, or any parameter if `name` is empty.
constexpr bool refuses_unknown_parameter(std::string_view message, std::string_view name = {}) {
  const std::size_t start = message.find(unknown_parameter_words);
  return start != std::string_view::npos && message.find(name, start) != std::string_view::npos;
}

}  // namespace blomers::wire
