#include "scheduler/alerts/rules/rules.hpp"

#include <algorithm>
#include <utility>

namespace blomers::alerts {

bool is_fixed_rule(std::string_view name) {
  return std::ranges::count(fixed_rules, name, &FixedRule::name) > 0;
}

std::vector<Threshold> built_in_thresholds() {
  const auto rule = [](const char* name, const char* metric, const char* above, const char* clear,
                       const char* hold, const char* severity) {
    return make_threshold(
        name, {{"metric", metric}, {"above", above}, {"clear", clear}, {"for", hold}, {"severity", severity}},
        Origin::built_in);
  };
  return {rule("disk-full", "storage.used", "95%", "93%", "1m", "critical"),
          rule("inodes-full", "storage.inodes_used", "95%", "93%", "1m", "critical"),
          rule("memory-low", "memory.used", "95%", "90%", "5m", "warning"),
          rule("gpu-hot", "gpu.temperature_celsius", "90", "85", "5m", "warning")};
}

std::vector<std::string_view> Rules::names() const {
  std::vector<std::string_view> all;
  all.reserve(fixed_rules.size() + thresholds.size());
  for (const FixedRule& rule : fixed_rules) all.push_back(rule.name);
  for (const Threshold& rule : thresholds) all.emplace_back(rule.name);
  return all;
}

const Threshold* Rules::threshold(std::string_view name) const {
  const auto found = std::ranges::find(thresholds, name, &Threshold::name);
  return found != thresholds.end() ? &*found : nullptr;
}

bool Rules::is_enabled(std::string_view rule) const {
  return std::ranges::find(disabled, rule) == disabled.end();
}

void Rules::add(Threshold rule) {
  const auto old = std::ranges::find(thresholds, rule.name, &Threshold::name);
  if (old == thresholds.end()) return thresholds.push_back(std::move(rule));
  *old = std::move(rule);
}

void Rules::apply(const std::string& name, const RuleChange& change) {
  if (!change.values.empty()) add(make_threshold(name, change.values, Origin::live));
  if (!change.enabled) return;
  std::erase(disabled, name);
  if (!*change.enabled) disabled.push_back(name);
}

}  // namespace blomers::alerts
