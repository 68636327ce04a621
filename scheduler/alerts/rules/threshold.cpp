#include "scheduler/alerts/rules/threshold.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <cmath>

#include "core/settings/keys.hpp"
#include "core/text.hpp"
#include "scheduler/alerts/rules/rules.hpp"
#include "scheduler/alerts/rules/series.hpp"

namespace blomers::alerts {
namespace {

bool matches_any(const std::vector<std::string>& patterns, const std::string& text) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) { return matches(pattern, text); });
}

std::vector<settings::Key> keys_of_threshold(Threshold& rule) {
  using Text = const std::string&;
  const auto read_name = [&rule](Text text) {
    if (text.empty() || text.find_first_of(" ,*?[") != std::string::npos || text != printable(text) ||
        is_fixed_rule(text))
      throw InputError("it must be one word, and not that of a built-in rule");
    rule.name = text;
  };
  const auto read_metric = [&rule](Text text) {
    const std::size_t colon = text.find(':');
    const std::string name = to_lower(trim(text.substr(0, colon)));
    rule.series = &find_series(name);
    if (colon != std::string::npos) rule.items = {text.substr(colon + 1)};
    // One size cannot suit every file system, so this name has always meant the disk that jobs use.
    if (name == "storage.available") rule.scope = Threshold::Scope::work_disk;
  };
  const auto read_severity = [&rule](Text text) {
    const auto* const found = std::ranges::find(severity_names, to_lower(trim(text)));
    if (found == severity_names.end()) throw InputError(in_quotes(text) + " is not one of warning, critical");
    rule.severity = static_cast<Severity>(found - severity_names.begin());
  };
  const auto level = [&rule](double& field) {
    return [&rule, &field](Text text) { field = rule.series->parse(text); };
  };
  const auto patterns = [](std::vector<std::string>& field) {
    return [&field](Text text) { field = settings::read_list(text); };
  };
  return {
      {.name = "name", .read = read_name},
      {.name = "metric", .read = read_metric},
      {.name = "above", .read = level(rule.limit)},
      {.name = "below", .read = level(rule.limit)},
      {.name = "clear", .read = level(rule.clear)},
      {.name = "for",
       .read = [&rule](Text text) { rule.hold = settings::read_duration(text, Seconds{0}, longest_hold); }},
      {.name = "severity", .read = read_severity},
      {.name = "nodes", .read = patterns(rule.nodes)},
      {.name = "items", .read = patterns(rule.items)},
      {.name = "except", .read = patterns(rule.except)}};
}

/// A count has no noise to allow for, and one process could never clear "below 1" by 5%.
double usual_clear(const Threshold& rule) {
  if (rule.series->unit == reports::Unit::count) return rule.limit;
  const double clear = rule.limit + std::abs(rule.limit) * (rule.above ? -0.05 : 0.05);
  return rule.series->unit == reports::Unit::share ? std::min(clear, 1.0) : clear;
}

}  // namespace

bool matches(const std::string& pattern, const std::string& text) {
  return pattern == text || fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

bool Threshold::covers_node(const std::string& node) const {
  return nodes.empty() || matches_any(nodes, node);
}

bool Threshold::covers_item(const std::string& item) const {
  return (items.empty() || matches_any(items, item)) && !matches_any(except, item);
}

Threshold read_threshold(const settings::Section& section, Origin origin) {
  const auto refusal = [&](const std::string& cause) {
    return section.where.file.empty() ? InputError(cause) : InputError(section.where, cause);
  };
  Threshold rule{.origin = origin};
  for (const settings::Setting& setting : section.settings) rule.values[setting.key] = setting.value;
  rule.above = rule.values.contains("above");
  if (rule.values.erase("name") == 0 || !rule.values.contains("metric") ||
      rule.above == rule.values.contains("below"))
    throw refusal("a threshold needs a name, a metric, and one of above and below");

  // The metric comes first, since it gives the levels their unit.
  std::vector<settings::Setting> ordered = section.settings;
  std::ranges::stable_sort(ordered, {}, [](const settings::Setting& each) { return each.key != "metric"; });
  settings::apply_settings(keys_of_threshold(rule), ordered);

  const Series& series = *rule.series;
  const bool names_items = !rule.items.empty() || !rule.except.empty();
  if (names_items && series.items == nullptr) throw refusal(series.name + " has no items");
  if (names_items || (series.own_field == nullptr && rule.scope == Threshold::Scope::node))
    rule.scope = Threshold::Scope::items;
  if (!rule.values.contains("clear")) rule.clear = usual_clear(rule);
  if (rule.is_past(rule.clear, rule.limit)) throw refusal("clear must lie on the good side of the limit");
  rule.condition =
      fmt::format("{} {} {}", series.name, rule.above ? "above" : "below", series.format(rule.limit));
  return rule;
}

Threshold make_threshold(const std::string& name, const ThresholdValues& values, Origin origin) {
  settings::Section section{.settings = {{"name", name}}};
  for (const auto& [key, value] : values) section.settings.push_back({key, value});
  return read_threshold(section, origin);
}

ThresholdValues edited(ThresholdValues values, const ThresholdValues& changes) {
  const auto is_new = [&](const char* key) {
    const auto change = changes.find(key);
    return change != changes.end() && !change->second.empty() && change->second != values[key];
  };
  if (is_new("above") || is_new("below")) {
    for (const char* key : {"above", "below", "clear"}) values.erase(key);
  }
  for (const auto& [key, value] : changes) values[key] = value;
  std::erase_if(values, [](const auto& entry) { return entry.second.empty(); });
  return values;
}

}  // namespace blomers::alerts
