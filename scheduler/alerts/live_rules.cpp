#include "scheduler/alerts/live_rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/json.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "scheduler/alerts/detection/node_checks.hpp"
#include "scheduler/alerts/readings.hpp"
#include "scheduler/alerts/rules/series.hpp"

namespace blomers::service {
namespace {

constexpr std::size_t most_changed_rules = 200;
constexpr std::size_t longest_rule_text = 1000;

std::string rule_text(const Json& params, std::string_view key) {
  // A limit is often a plain number.
  const Json& value = member(params, key);
  std::string text = value.is_number() ? dump_json(value) : required_member<std::string>(params, key);
  if (text.size() > longest_rule_text || text.find('\0') != std::string::npos)
    refuse_member(key, fmt::format("text of at most {} bytes", longest_rule_text));
  return text;
}

alerts::RuleChange rule_change_in(const Json& json) {
  alerts::RuleChange change{optional_member<bool>(json, "enabled")};
  for (const std::string_view key : alerts::threshold_keys) {
    if (!member(json, key).is_null()) change.values.emplace(key, rule_text(json, key));
  }
  return change;
}

std::string stored_text(const alerts::RuleChange& change) {
  Json json = Json::object();
  for (const auto& [key, value] : change.values) json[key] = value;
  if (change.enabled) json["enabled"] = *change.enabled;
  return dump_json(json);
}

[[noreturn]] void refuse_unknown_rule(const std::string& name, const alerts::Rules& rules) {
  throw wire::RpcError(wire::Fault::not_found,
                       "there is no rule " + in_quotes(name) + did_you_mean(name, rules.names()));
}

std::string description_of(const alerts::Threshold& rule) {
  std::string text = fmt::format("{} for {}", rule.condition, format_duration(rule.hold));
  if (rule.scope == alerts::Threshold::Scope::work_disk) text += ", on the work disk";
  const auto add = [&](std::string_view words, const std::vector<std::string>& patterns) {
    for (std::size_t at = 0; at < patterns.size(); ++at)
      text.append(at == 0 ? words : ", ").append(printable(patterns[at]));
  };
  add("; items ", rule.items);
  add("; except ", rule.except);
  add("; nodes ", rule.nodes);
  return text;
}

}  // namespace

LiveRules::LiveRules(db::AlertStore& store, GroupCommit& commits, const nodes::NodeRegistry& registry)
    : store_(store), commits_(commits), registry_(registry), changes_(stored_changes()) {}

void LiveRules::configure(alerts::Rules configured) {
  configured_ = std::move(configured);
  rules_ = with(changes_);
}

LiveRules::Changes LiveRules::stored_changes() const {
  Changes changes;
  for (const auto& [name, body] : store_.rules())
    changes[name] = rule_change_in(parse_json(body, "a stored rule"));
  return changes;
}

alerts::Rules LiveRules::with(const Changes& changes) const {
  alerts::Rules all = configured_;
  for (const auto& [name, change] : changes) {
    try {
      all.apply(name, change);
    } catch (const InputError& error) {
      log::error("the stored rule {} is ignored: {}", in_quotes(name), error.what());
    }
  }
  return all;
}

void LiveRules::reload() {
  changes_ = stored_changes();
  rules_ = with(changes_);
}

Json LiveRules::rule_json(const std::string& name) const {
  constexpr std::array<std::string_view, 3> origins{"built-in", "settings", "live"};
  Json json{{"name", name},
            {"kind", "fixed"},
            {"origin", origins[0]},
            {"enabled", rules_.is_enabled(name)},
            {"changed", changes_.contains(name)}};
  for (const alerts::FixedRule& rule : alerts::fixed_rules) {
    if (rule.name == name) json["description"] = rule.description;
  }
  const alerts::Threshold* const rule = rules_.threshold(name);
  if (rule == nullptr) return json;
  for (const auto& [key, value] : rule->values) json[key] = value;
  json.update({{"kind", "threshold"},
               {"origin", origins.at(static_cast<std::size_t>(rule->origin))},
               {"severity", name_of(rule->severity)},
               {"description", description_of(*rule)}});
  return json;
}

Json LiveRules::listing() const {
  Json json;
  for (const std::string_view name : rules_.names()) json["rules"].push_back(rule_json(std::string(name)));
  for (const alerts::Series& series : alerts::all_series()) {
    json["metrics"].push_back({{"name", series.name},
                               {"unit", name_of(series.unit)},
                               {"help", series.help},
                               {"has_items", series.items != nullptr}});
  }
  return json;
}

void LiveRules::set(const wire::Call& call) {
  const std::string name = rule_text(call.params(), "name");
  const std::optional<bool> create = optional_member<bool>(call.params(), "create");
  const alerts::RuleChange asked = rule_change_in(call.params());
  if (alerts::is_fixed_rule(name) && !asked.values.empty())
    throw InputError(in_quotes(name) + " is not a threshold, so it can only be enabled or disabled");
  // It is checked against what is stored, which has the changes of earlier calls in the same commit.
  const auto write = [this, name, create, asked] {
    Changes changes = stored_changes();
    alerts::Rules trial = with(changes);
    if (trial.has(name) && create == true)
      throw InputError(fmt::format("there is a rule {} already; edit it instead", in_quotes(name)));
    if (!trial.has(name) && !create.value_or(!asked.values.empty())) refuse_unknown_rule(name, trial);
    if (trial.has(name) && asked.values.empty() && !asked.enabled) throw InputError("no change was given");

    alerts::RuleChange& change = changes[name];
    if (changes.size() > most_changed_rules)
      throw InputError(fmt::format("there is a limit of {} changed or added rules", most_changed_rules));
    if (!trial.has(name)) change = {};
    if (!asked.values.empty() || !trial.has(name)) {
      const alerts::Threshold* const old = trial.threshold(name);
      change.values = alerts::edited(old != nullptr ? old->values : alerts::ThresholdValues{}, asked.values);
      alerts::make_threshold(name, change.values, alerts::Origin::live);
    }
    if (asked.enabled) change.enabled = asked.enabled;
    store_.save_rule(name, stored_text(change));
    return fmt::format("{} {}", name, stored_text(change));
  };
  commits_.commit(call, "alerts.set_rule", write, [this, call, name] {
    reload();
    Json result = rule_json(name);
    if (const alerts::Threshold* const rule = rules_.threshold(name)) {
      std::size_t series = 0;
      for (const nodes::LiveNode* node : registry_.nodes())
        series += alerts::count_series(*rule, node_reading(*node, registry_));
      result["series"] = series;
    }
    call.reply(result);
  });
}

void LiveRules::remove(const wire::Call& call) {
  const std::string name = rule_text(call.params(), "name");
  const auto write = [this, name] {
    if (!stored_changes().contains(name)) {
      if (!configured_.has(name)) refuse_unknown_rule(name, rules_);
      const alerts::Threshold* const rule = configured_.threshold(name);
      const bool in_file = rule != nullptr && rule->origin == alerts::Origin::settings;
      throw InputError(fmt::format("the rule {} is {}; disable it instead", in_quotes(name),
                                   in_file ? "in the scheduler's settings file" : "built in"));
    }
    store_.remove_rule(name);
    return std::string(name);
  };
  commits_.commit(call, "alerts.remove_rule", write, [this, call, name] {
    reload();
    Json result{{"name", name}};
    if (rules_.has(name)) result["rule"] = rule_json(name);
    call.reply(result);
  });
}

}  // namespace blomers::service
