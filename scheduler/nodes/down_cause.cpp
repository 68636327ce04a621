#include "scheduler/nodes/down_cause.hpp"

namespace blomers::nodes {

std::string down_cause(const LiveNode& node, const NodeRegistry& registry) {
  for (const auto& [resource, address] : node.endpoints) {
    if (registry.is_up(address)) continue;
    const std::string error = registry.last_error(address);
    return error.empty() ? "not heard since the scheduler started" : error;
  }
  const auto has_failed = [](const auto& report) {
    return report.status == "stale" || report.status == "failed";
  };
  const Measurements& measured = node.measurements;
  if (!has_failed(measured.cpu) && !has_failed(measured.memory)) return "";
  const std::string& error = has_failed(measured.cpu) ? measured.cpu.error : measured.memory.error;
  if (node.over_snmp && !error.empty()) return error;
  return "its agent cannot read its processors or memory" + (error.empty() ? "" : ": " + error);
}

}  // namespace blomers::nodes
