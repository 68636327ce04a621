#include "scheduler/alerts/detection/json.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "core/error.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "scheduler/alerts/rules/rules.hpp"

namespace blomers::alerts {
namespace {

template <class Choice, std::size_t count>
Choice stored_choice(const Json& json, std::string_view key,
                     const std::array<std::string_view, count>& names) {
  const auto* const found = std::ranges::find(names, required_member<std::string>(json, key));
  if (found == names.end()) refuse_member(key, "a known name");
  return static_cast<Choice>(found - names.begin());
}

Subject stored_subject(const Json& json) {
  return {stored_choice<Kind>(json, "kind", kind_names), required_member<std::string>(json, "subject"),
          optional_member<std::string>(json, "subject_id").value_or("")};
}

/// The members that an alert and a violation share.
Json fault_json(const auto& fault) {
  Json json{{"rule", fault.rule},
            {"severity", name_of(fault.severity)},
            {"subject", fault.subject.name},
            {"kind", name_of(fault.subject.kind)},
            {"message", fault.message},
            {"silenced", fault.silenced}};
  if (!fault.item.empty()) json["item"] = fault.item;
  if (const auto job = parse_number<std::int64_t>(fault.subject.id); job && fault.subject.kind == Kind::job)
    json["job"] = *job;
  return json;
}

Json summary_json(const Alert& alert) {
  Json json = fault_json(alert);
  json["id"] = alert.id;
  json["state"] = alert.state();
  json["since"] = format_timestamp(alert.since);
  if (alert.ended) json["ended"] = format_timestamp(*alert.ended);
  if (!alert.close_reason.empty()) json["reason"] = alert.close_reason;
  json["also"] = alert.also;
  return json;
}

Json stored_violation_json(const Violation& violation) {
  Json json = fault_json(violation);
  json.update({{"subject_id", violation.subject.id},
               {"site", violation.site},
               {"causes", violation.causes},
               {"condition", violation.condition}});
  if (violation.sent) json["told"] = name_of(*violation.sent);
  return json;
}

std::optional<Severity> told_in(const Json& json) {
  if (!json.contains("told")) return std::nullopt;
  return stored_choice<Severity>(json, "told", severity_names);
}

Violation stored_violation(const Json& json) {
  return {.subject = stored_subject(json),
          .site = required_member<std::string>(json, "site"),
          .severity = stored_choice<Severity>(json, "severity", severity_names),
          .message = required_member<std::string>(json, "message"),
          .causes = string_list_member(json, "causes"),
          .rule = required_member<std::string>(json, "rule"),
          .item = optional_member<std::string>(json, "item").value_or(""),
          .condition = required_member<std::string>(json, "condition"),
          .silenced = required_member<bool>(json, "silenced"),
          .sent = told_in(json)};
}

/// Version 0.1.0 stored only the subjects of an alert, and whether each was a node that was down.
Violation violation_of_member(const Alert& alert, const Json& stored) {
  Violation violation{.subject = stored_subject(stored),
                      .severity = alert.severity,
                      .message = alert.message.substr(0, alert.message.find("; also ")),
                      .rule = alert.rule,
                      .silenced = alert.silenced,
                      .sent = alert.notified};
  const bool is_job = violation.subject.kind == Kind::job;
  if (is_job && alert.rule == node_down_rule) {
    violation.rule = deadline_rule;
    violation.sent.reset();  // it joined with no word
  }
  if (required_member<bool>(stored, "lost")) violation.rule = node_down_rule;
  const std::string& name = violation.subject.name;
  const auto is_its = [&](const std::string& text) {
    if (is_job) return text.starts_with("the job " + in_quotes(name));
    return text.starts_with(name + ' ') || text.starts_with(name + ':');
  };
  const auto own = std::ranges::find_if(alert.also, is_its);
  if (!is_its(violation.message) && own != alert.also.end()) violation.message = *own;
  return violation;
}

}  // namespace

Json to_json(const Alert& alert) {
  Json json = summary_json(alert);
  json["count"] = alert.violations.size();
  Json violations = Json::array();
  Json nodes = Json::array();
  std::set<std::string_view> named;
  for (const Violation& violation : alert.violations) {
    if (violations.size() < most_listed_violations) violations.push_back(fault_json(violation));
    if (violation.subject.kind != Kind::node || !named.insert(violation.subject.name).second) continue;
    nodes.push_back({{"name", violation.subject.name},
                     {"severity", name_of(violation.severity)},
                     {"message", violation.message}});
  }
  json["violations"] = std::move(violations);
  json["nodes"] = std::move(nodes);
  return json;
}

Json to_json(const Silence& silence) {
  return {{"id", silence.id},     {"subject", silence.subject},
          {"rule", silence.rule}, {"until", format_timestamp(silence.until)},
          {"by", silence.by},     {"reason", silence.reason}};
}

Json to_stored_json(const Alert& alert) {
  Json json = summary_json(alert);
  json["subject_id"] = alert.subject.id;
  for (const Violation& violation : alert.violations)
    json["violations"].push_back(stored_violation_json(violation));
  if (alert.notified) json["told"] = name_of(*alert.notified);
  return json;
}

Alert from_stored_json(const Json& json) {
  Alert alert{.id = required_member<std::int64_t>(json, "id"),
              .rule = required_member<std::string>(json, "rule"),
              .severity = stored_choice<Severity>(json, "severity", severity_names),
              .subject = stored_subject(json),
              .item = optional_member<std::string>(json, "item").value_or(""),
              .message = required_member<std::string>(json, "message"),
              .also = string_list_member(json, "also"),
              .since = parse_timestamp(required_member<std::string>(json, "since")),
              .close_reason = optional_member<std::string>(json, "reason").value_or(""),
              .silenced = required_member<bool>(json, "silenced"),
              .notified = told_in(json)};
  if (const auto ended = optional_member<std::string>(json, "ended")) alert.ended = parse_timestamp(*ended);
  for (const Json& each : member(json, "violations")) alert.violations.push_back(stored_violation(each));
  for (const Json& each : member(json, "members"))
    alert.violations.push_back(violation_of_member(alert, each));
  return alert;
}

std::string chat_text(std::string_view plain) {
  std::string text;
  for (const char letter : plain)
    text += letter == '<'   ? "&lt;"
            : letter == '>' ? "&gt;"
            : letter == '&' ? "&amp;"
                            : std::string(1, letter);
  return text;
}

}  // namespace blomers::alerts
