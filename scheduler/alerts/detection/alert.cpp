#include "scheduler/alerts/detection/alert.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

namespace blomers::alerts {

std::string group_of(const Violation& violation) {
  return violation.site.empty() ? fmt::format("({}s)", name_of(violation.subject.kind)) : violation.site;
}

bool Silence::covers(const Violation& violation) const {
  const auto matches = [](const std::string& pattern, const std::string& name) {
    return pattern == name || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
  };
  return matches(rule, violation.rule) &&
         (matches(subject, violation.subject.name) || matches(subject, group_of(violation)));
}

std::string headline(const Alert& alert) {
  if (alert.ended)
    return fmt::format("resolved after {}: {}", format_duration(*alert.ended - alert.since), alert.message);
  return fmt::format("{}: {}", name_of(alert.severity), alert.message);
}

}  // namespace blomers::alerts
