#include "scheduler/alerts/detection/json.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/json.hpp"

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
  return {stored_choice<Kind>(json, "kind", kind_names), required_member<std::string>(json, "subject")};
}

}  // namespace

Json to_json(const Alert& alert) {
  Json json;
  json["id"] = alert.id;
  json["rule"] = alert.rule;
  json["severity"] = name_of(alert.severity);
  json["state"] = alert.ended ? "resolved" : "firing";
  json["subject"] = alert.subject.name;
  json["kind"] = name_of(alert.subject.kind);
  json["message"] = alert.message;
  json["since"] = format_timestamp(alert.since);
  if (alert.ended) json["ended"] = format_timestamp(*alert.ended);
  json["silenced"] = alert.silenced;
  json["also"] = alert.also;
  return json;
}

Json to_json(const Silence& silence) {
  return {{"id", silence.id},     {"subject", silence.subject},
          {"rule", silence.rule}, {"until", format_timestamp(silence.until)},
          {"by", silence.by},     {"reason", silence.reason}};
}

Json to_stored_json(const Alert& alert) {
  Json json = to_json(alert);
  for (const auto& [subject, down] : alert.members)
    json["members"].push_back({{"kind", name_of(subject.kind)}, {"subject", subject.name}, {"lost", down}});
  if (alert.notified) json["told"] = name_of(*alert.notified);
  return json;
}

Alert from_stored_json(const Json& json) {
  Alert alert{.id = required_member<std::int64_t>(json, "id"),
              .rule = required_member<std::string>(json, "rule"),
              .severity = stored_choice<Severity>(json, "severity", severity_names),
              .subject = stored_subject(json),
              .message = required_member<std::string>(json, "message"),
              .also = string_list_member(json, "also"),
              .since = parse_timestamp(required_member<std::string>(json, "since")),
              .silenced = required_member<bool>(json, "silenced")};
  if (const auto ended = optional_member<std::string>(json, "ended")) alert.ended = parse_timestamp(*ended);
  for (const Json& each : member(json, "members"))
    alert.members.insert({stored_subject(each), required_member<bool>(each, "lost")});
  if (json.contains("told")) alert.notified = stored_choice<Severity>(json, "told", severity_names);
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
