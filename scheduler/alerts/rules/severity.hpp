// How bad a fault is.
#pragma once

#include <array>
#include <string_view>

namespace blomers::alerts {

enum class Severity { warning, critical };
constexpr std::array<std::string_view, 2> severity_names{"warning", "critical"};

constexpr std::string_view name_of(Severity severity) {
  return severity_names[static_cast<std::size_t>(severity)];
}

}  // namespace blomers::alerts
