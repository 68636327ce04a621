#include "scheduler/alerts/detection/alert.hpp"

#include <fmt/core.h>

#include <utility>

#include "scheduler/alerts/rules/threshold.hpp"

namespace blomers::alerts {

std::string group_of(const Violation& violation) {
  return violation.site.empty() ? fmt::format("({}s)", name_of(violation.subject.kind)) : violation.site;
}

std::string_view Alert::state() const {
  if (!ended) return "firing";
  return close_reason.empty() ? "resolved" : "closed";
}

std::unordered_map<std::string_view, NodeAlerts> by_node(const std::vector<const Alert*>& alerts) {
  const auto rank = [](const Violation& each) { return std::pair(!each.silenced, each.severity); };
  std::unordered_map<std::string_view, NodeAlerts> nodes;
  for (const Alert* alert : alerts) {
    for (const Violation& violation : alert->violations) {
      if (violation.subject.kind != Kind::node) continue;
      NodeAlerts& node = nodes[violation.subject.id];
      if (node.worst == nullptr || rank(violation) > rank(*node.worst))
        node = {&violation, alert->id, node.violations};
      ++node.violations;
    }
  }
  return nodes;
}

bool Silence::covers(const Violation& violation) const {
  const Subject& about = violation.subject;
  return matches(rule, violation.rule) &&
         (matches(subject, about.name) || subject == about.id || matches(subject, group_of(violation)));
}

std::string headline(const Alert& alert) {
  if (!alert.ended) return fmt::format("{}: {}", name_of(alert.severity), alert.message);
  const std::string reason = alert.close_reason.empty() ? "" : fmt::format(" ({})", alert.close_reason);
  return fmt::format("{} after {}{}: {}", alert.state(), format_duration(*alert.ended - alert.since), reason,
                     alert.message);
}

}  // namespace blomers::alerts
