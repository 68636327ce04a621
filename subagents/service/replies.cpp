#include "subagents/service/replies.hpp"

#include <algorithm>

#include "reports/formats/json.hpp"
#include "reports/formats/statistics_xml.hpp"

namespace blomers::agent {
namespace {

using reports::JsonWriter;

void write_missing_report(JsonWriter& json, const Node& node, reports::Resource resource) {
  const bool awaited = std::ranges::count(node.resources, resource) > 0;
  json.begin_object().key("status").text(awaited ? "stale" : "absent");
  if (resource == reports::Resource::gpu && node.lacks_gpus) {
    json.key("error").text("no GPU was found").key("items").begin_array().end_array().end_object();
    return;
  }
  json.key("error").text(awaited ? "not measured yet" : "this agent does not sample it").end_object();
}

/// A scheduler that knows no roles gives work to any node that lists "cpu" in "resources", so a monitored
/// node lists it apart.
void write_role_and_resources(JsonWriter& json, const Node& node) {
  if (node.role != reports::NodeRole::unstated) json.key("role").text(name_of(node.role));
  std::vector<reports::Resource> resources = node.resources;
  if (node.role == reports::NodeRole::monitor && std::erase(resources, reports::Resource::cpu) > 0)
    json.key("monitored_resources").begin_array().text("cpu").end_array();
  json.key("resources").begin_array();
  for (const reports::Resource resource : resources) json.text(name_of(resource));
  json.end_array();
}

}  // namespace

std::string nodes_reply(const Nodes& nodes, std::string_view owner_state) {
  JsonWriter json;
  json.begin_object().key("nodes").begin_array();
  for (const auto& node : nodes) {
    const auto& [id, name, site] = node->identity;
    json.begin_object().key("id").text(id).key("name").text(name).key("site").text(site);
    json.key("source").text(node->device ? "snmp" : "kernel");
    write_role_and_resources(json, *node);
    json.end_object();
  }
  std::string text = json.end_array().end_object().take();
  if (!owner_state.empty()) text.insert(text.size() - 1, std::string(R"(,"owner":)").append(owner_state));
  return text;
}

std::string snapshot_reply(const Node& node, ResourceChoice resources,
                           const std::optional<history::StoreHealth>& store, std::string_view agentx_error) {
  JsonWriter json;
  write_members(json.begin_object(), node.identity);
  json.key("time").number(unix_seconds(system_clock().utc()));
  if (store) {
    json.key("history").begin_object().key("status").text(store->error.empty() ? "ok" : "failed");
    if (!store->error.empty()) json.key("error").text(store->error);
    if (!store->loss.empty()) json.key("loss").text(store->loss);
    json.key("bytes").whole(store->size.count).end_object();
  }
  if (!agentx_error.empty())
    json.key("agentx")
        .begin_object()
        .key("status")
        .text("failed")
        .key("error")
        .text(agentx_error)
        .end_object();
  json.key("resources").begin_object();
  for (const reports::Resource resource : resources.empty() ? node.resources : resources) {
    json.key(name_of(resource));
    if (const auto report = node.latest.get(resource)) {
      write_json(json, *report);
    } else {
      write_missing_report(json, node, resource);
    }
  }
  if (resources.empty() && node.lacks_gpus)
    write_missing_report(json.key("gpu"), node, reports::Resource::gpu);
  return json.end_object().end_object().take();
}

std::string statistics_reply(const Node& node, ResourceChoice resources, bool as_xml) {
  JsonWriter json;
  json.begin_object().key("reports").begin_object();
  for (const reports::Resource resource : resources.empty() ? node.resources : resources) {
    const auto report = node.subagents[resource] ? node.subagents[resource]->statistics() : nullptr;
    if (!report) continue;
    json.key(name_of(resource));
    if (as_xml) {
      json.text(to_xml(node.identity, *report));
    } else {
      write_json(json, node.identity, *report);
    }
  }
  return json.end_object().end_object().take();
}

std::string settings_reply(const Configuration& configuration) {
  Settings current = configuration.current();
  const auto keys = live_keys(current);
  JsonWriter json;
  json.begin_object().key("settings").begin_object();
  for (const settings::Key& key : keys) json.key(key.name).text(key.show());
  json.end_object().key("changed").begin_array();
  for (const std::string& key : configuration.changed_keys()) json.text(key);
  json.end_array().key("help").begin_object();
  for (const settings::Key& key : keys) json.key(key.name).text(key.help);
  return json.end_object().end_object().take();
}

std::string report_notice(const reports::NodeIdentity& node, const reports::Report& report) {
  JsonWriter json;
  write_members(json.begin_object(), node);
  write_json(json.key("resource").text(name_of(report.resource)).key("report"), report);
  return json.end_object().take();
}

std::string heartbeat_notice() {
  return JsonWriter()
      .begin_object()
      .key("time")
      .number(unix_seconds(system_clock().utc()))
      .end_object()
      .take();
}

}  // namespace blomers::agent
