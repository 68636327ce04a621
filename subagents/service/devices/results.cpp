#include "subagents/service/devices/results.hpp"

#include <fmt/core.h>

#include <array>

#include "core/encoding.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "reports/formats/json.hpp"

namespace blomers::agent {
namespace {

bool has_failed(const reports::Reading& reading) {
  return reading.status == reports::Status::failed || reading.status == reports::Status::stale;
}

void put_text(Json& object, const char* key, const std::string& text) {
  if (!text.empty()) object[key] = text;
}

void put_system(Json& object, const reports::Values& values) {
  const auto* system = std::get_if<reports::System>(&values);
  if (system == nullptr) return;
  put_text(object, "host_name", system->host_name);
  put_text(object, "location", system->location);
  if (system->uptime) object["uptime_seconds"] = system->uptime->count();
}

const reports::Values& system_in(const snmp::ProbeResult& result) {
  static const reports::Values none;
  const auto& reading = result.readings[reports::Resource::system];
  return reading ? reading->values : none;
}

}  // namespace

Json device_json(const snmp::Device& device, const reports::NodeIdentity& node,
                 const reports::Snapshot& latest) {
  using reports::Resource;
  constexpr std::array versions{"1", "2c", "3"};
  Json json{{"id", node.id},
            {"name", node.name},
            {"address", device.address},
            {"site", node.site},
            {"version", versions[static_cast<std::size_t>(device.version)]},
            {"origin", device.added ? "added" : "settings"},
            {"status", "waiting"}};
  put_text(json, "role", std::string(name_of(device.role)));
  if (device.interval) json["interval"] = device.interval->count();
  if (latest[Resource::system]) put_system(json, latest[Resource::system]->values);
  if (const auto& report = latest[Resource::software]; report && report->get<reports::Software>())
    put_text(json, "description", report->get<reports::Software>()->system);
  // As for a scheduler, processors and memory decide, unless they are not polled.
  for (const Resource resource : reports::device_resources) {
    const bool decides = resource == Resource::memory || json["status"] == "waiting";
    if (!latest[resource] || !decides || json["status"] == "down") continue;
    json["status"] = has_failed(*latest[resource]) ? "down" : "ok";
    if (has_failed(*latest[resource])) json["error"] = latest[resource]->error;
  }
  return json;
}

std::string failure_of(const snmp::ProbeResult& result) {
  std::string error;
  for (const std::optional<reports::Reading>& reading : result.readings.values) {
    if (!reading) continue;
    if (!has_failed(*reading)) return "";
    if (error.empty()) error = reading->error;
  }
  return error;
}

Json probe_json(const std::string& address, const snmp::ProbeResult& result) {
  const std::string error = failure_of(result);
  Json json{{"address", address}, {"status", error.empty() ? "ok" : "down"}};
  put_text(json, "error", error);
  put_system(json, system_in(result));
  put_text(json, "description", result.identity.description);
  put_text(json, "object_id", snmp::format_oid(result.identity.object_id));
  return json;
}

Json readings_json(const snmp::ProbeResult& result) {
  reports::JsonWriter json;
  json.begin_object();
  for (const reports::Resource resource : reports::device_resources) {
    if (const auto& reading = result.readings[resource])
      write_json(json.key(name_of(resource)), reports::Report{*reading, resource, system_clock().utc()});
  }
  return parse_json(json.end_object().take());
}

std::string name_for(const std::string& address, const snmp::ProbeResult& result,
                     const std::set<std::string>& taken) {
  constexpr std::size_t longest = 100;
  const auto* system = std::get_if<reports::System>(&system_in(result));
  std::string wanted(trim(utf8_prefix(system != nullptr ? system->host_name : "", longest)));
  const std::string lower = to_lower(wanted);
  const bool says_nothing = lower.empty() || lower == "(none)" || lower == "unknown" ||
                            lower == "localhost" || lower.starts_with("localhost.");
  // A leading hyphen would make the name an option on a command line.
  if (says_nothing || printable(wanted) != wanted || wanted.starts_with('-')) wanted = address;
  std::string name = wanted;
  for (int number = 2; taken.contains(name); ++number) name = fmt::format("{}-{}", wanted, number);
  return name;
}

}  // namespace blomers::agent
