#include "reports/owner_state.hpp"

#include <algorithm>
#include <array>

#include "core/encoding.hpp"
#include "core/json.hpp"
#include "core/text.hpp"

namespace blomers::reports {
namespace {

constexpr std::array<std::string_view, 6> pause_cause_names{"request",  "hours",  "desktop",
                                                            "terminal", "memory", "battery"};

std::optional<double> number_up_to(const Json& object, std::string_view key, double highest) {
  const Json& value = member(object, key);
  return value.is_number() && value >= 0 && value <= highest ? std::optional(value.get<double>())
                                                             : std::nullopt;
}

std::string short_text(const Json& object, std::string_view key) {
  const Json& value = member(object, key);
  return value.is_string() ? printable(utf8_prefix(value.get_ref<const std::string&>(), 200)) : "";
}

}  // namespace

std::string_view name_of(Pause::Cause cause) {
  return pause_cause_names.at(static_cast<std::size_t>(cause));
}

std::optional<Pause::Cause> parse_pause_cause(std::string_view name) {
  const auto* const found = std::ranges::find(pause_cause_names, name);
  if (found == pause_cause_names.end()) return std::nullopt;
  return static_cast<Pause::Cause>(found - pause_cause_names.begin());
}

std::string describe(const Pause& pause) {
  const std::string user = pause.by.empty() ? "its owner" : printable(pause.by);
  const std::array<std::string, pause_cause_names.size()> phrases{"by " + user,
                                                                  "outside its owner's hours",
                                                                  "while " + user + " uses its desktop",
                                                                  "while " + user + " types at a terminal",
                                                                  "while it is short of memory",
                                                                  "while it runs on battery"};
  return phrases.at(static_cast<std::size_t>(pause.cause)) +
         (pause.until ? " until " + format_local_time(*pause.until) : "");
}

Json pause_json(const Pause& pause) {
  Json json{{"cause", name_of(pause.cause)}, {"since", unix_seconds(pause.since)}};
  if (!pause.by.empty()) json["by"] = pause.by;
  if (pause.until) json["until"] = unix_seconds(*pause.until);
  return json;
}

Json owner_json(const OwnerState& state) {
  Json json{{"dedicated", state.dedicated},
            {"cgroup", state.cgroup},
            {"load", state.load.all},
            {"normal_load", state.load.normal}};
  if (state.pause) json["pause"] = pause_json(*state.pause);
  return json;
}

std::optional<Pause> pause_in(const Json& json) {
  constexpr double latest_time = 1e11;
  if (!json.is_object()) return std::nullopt;
  Pause pause{parse_pause_cause(short_text(json, "cause")).value_or(Pause::Cause::request),
              short_text(json, "by"),
              from_unix_seconds(number_up_to(json, "since", latest_time).value_or(0))};
  if (const auto until = number_up_to(json, "until", latest_time)) pause.until = from_unix_seconds(*until);
  return pause;
}

OwnerState owner_state_in(const Json& json) {
  return {member(json, "dedicated") == true,
          short_text(json, "cgroup"),
          pause_in(member(json, "pause")),
          {number_up_to(json, "load", 1).value_or(0), number_up_to(json, "normal_load", 1).value_or(0)}};
}

}  // namespace blomers::reports
