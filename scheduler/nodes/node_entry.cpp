#include "scheduler/nodes/node_entry.hpp"

#include <array>
#include <cmath>

#include "core/json.hpp"
#include "planner/model/gpu_supply.hpp"
#include "reports/formats/json_writer.hpp"
#include "scheduler/nodes/down_cause.hpp"

namespace blomers::nodes {
namespace {

using reports::JsonWriter;

// These three leave out what is not known.

void put_whole(JsonWriter& json, std::string_view key, std::optional<double> value) {
  if (value) json.key(key).whole(std::llround(*value));
}

void put_number(JsonWriter& json, std::string_view key, std::optional<double> value) {
  if (value) json.key(key).exact(*value);
}

void put_text(JsonWriter& json, std::string_view key, std::string_view value) {
  if (!value.empty()) json.key(key).text(value);
}

void put_sizes(JsonWriter& json, const model::Sizes& sizes) {
  json.key("cores").number(sizes.cores);
  json.key("memory_bytes").whole(sizes.memory.count).key("disk_bytes").whole(sizes.disk.count);
}

void put_measured_gpu(JsonWriter& json, const MeasuredGpu& device) {
  json.begin_object().key("name").text(device.name).key("status").text(device.status);
  json.key("vendor").text(device.vendor).key("model").text(device.model).key("id").text(device.id);
  json.key("integrated").flag(device.integrated);
  put_text(json, "error", device.error);
  put_number(json, "used", device.used);
  put_number(json, "temperature_celsius", device.temperature);
  put_number(json, "power_watts", device.power);
  put_whole(json, "total_bytes", device.total);
  put_whole(json, "available_bytes", device.available);
  put_whole(json, "other_processes", device.other_processes);
  json.end_object();
}

void put_measurements(JsonWriter& json, const LiveNode& node) {
  using reports::Resource;
  const auto begin = [&](Resource resource, std::string_view status) {
    const bool is_known = !status.empty() && status != "absent";
    const bool is_up = node.links[resource] == Link::up;
    json.key(name_of(resource))
        .begin_object()
        .key("status")
        .text(!is_known ? "absent"
              : is_up   ? status
                        : "stale");
  };
  const auto& [cpu, memory, storage, network, software, gpu] = node.measurements;
  begin(Resource::cpu, cpu.status);
  put_whole(json, "count", cpu.count);
  put_number(json, "used", cpu.used);
  json.end_object();
  for (const auto& [resource, space] :
       {std::pair{Resource::memory, &memory}, {Resource::storage, &storage}}) {
    begin(resource, space->status);
    put_whole(json, "total_bytes", space->total);
    put_whole(json, "available_bytes", space->available);
    put_number(json, "used", space->used);
    put_text(json, "name", space->name);
    json.end_object();
  }
  begin(Resource::network, network.status);
  put_whole(json, "receive_bytes_per_second", network.receive);
  put_whole(json, "transmit_bytes_per_second", network.transmit);
  json.end_object();
  begin(Resource::software, software.status);
  put_text(json, "system", software.system);
  if (software.status == "ok") json.key("packages").whole(software.inventory->size());
  json.end_object();
  if (gpu.status.empty()) return;
  begin(Resource::gpu, gpu.status);
  put_text(json, "error", gpu.error);
  json.key("items").begin_array();
  for (const MeasuredGpu& device : gpu.devices) put_measured_gpu(json, device);
  json.end_array().end_object();
}

void put_endpoints(JsonWriter& json, const LiveNode& node) {
  json.key("endpoints").begin_object();
  for (const auto& [resource, address] : node.endpoints) {
    // An agent chooses the key, so it must be escaped.
    const std::string quoted = JsonWriter().text(resource).take();
    json.key(std::string_view(quoted).substr(1, quoted.size() - 2)).text(address);
  }
  json.end_object();
}

void put_offer(JsonWriter& json, const model::Node& planned) {
  put_sizes(json.key("offered").begin_object(), model::offered(planned));
  json.key("speed").number(planned.speed);
  if (planned.resources.contains(model::gpu_resource))
    json.key("gpus").number(model::suitable_gpus(planned, {}));
  json.end_object();
}

void put_planned_gpus(JsonWriter& json, const model::Node& planned) {
  constexpr std::array<std::string_view, 5> states{"offered", "contended", "busy", "failed", "integrated"};
  json.key("gpus").begin_array();
  for (const model::Gpu& gpu : planned.gpus) {
    json.begin_object().key("id").text(gpu.id).key("state").text(
        states.at(static_cast<std::size_t>(gpu.state)));
    put_text(json, "vendor", gpu.vendor);
    put_text(json, "model", gpu.model);
    if (gpu.memory.count > 0)
      json.key("memory_bytes")
          .whole(gpu.memory.count)
          .key("offered_bytes")
          .whole(model::free_memory(gpu).count);
    json.end_object();
  }
  json.end_array();
}

void put_drains(JsonWriter& json, const model::Node& planned) {
  json.key("drains").begin_array();
  for (const auto& [from, until, reason] : planned.drains) {
    json.begin_object().key("from").exact(unix_seconds(from)).key("reason").text(reason);
    if (until) json.key("until").exact(unix_seconds(*until));
    json.end_object();
  }
  json.end_array();
}

std::string error_of(const LiveNode& node, const NodeRegistry& registry) {
  if (std::string cause = down_cause(node, registry); !cause.empty()) return cause;
  if (node.unavailable == "unmeasured" && !node.is_monitored())
    return "its processors and their use are not measured";
  if (const auto pause = node.pause(); pause && !node.is_monitored()) return describe(*pause);
  return node.is_monitored() ? "it is only monitored, and takes no work" : "";
}

}  // namespace

std::string held_json(const Held& held) {
  JsonWriter json;
  put_sizes(json.begin_object().key("tasks").whole(held.tasks), held.sizes);
  json.key("gpus").whole(held.gpu_ids.size() + held.unnamed_gpus).key("gpu_ids").begin_array();
  for (const std::string& id : held.gpu_ids) json.text(id);
  return json.end_array().end_object().take();
}

std::string entry_json(const LiveNode& node, const model::Node& planned, bool is_dedicated,
                       const NodeRegistry& registry) {
  JsonWriter json;
  json.begin_object().key("id").text(node.id).key("name").text(node.name).key("site").text(planned.site);
  const bool is_ok = planned.unavailable.empty() || planned.unavailable == "unmeasured";
  json.key("status").text(is_ok ? "ok" : planned.unavailable);
  put_text(json, "error", error_of(node, registry));
  if (node.role != reports::NodeRole::unstated) json.key("role").text(name_of(node.role));
  if (node.over_snmp) json.key("source").text("snmp");
  if (is_dedicated) json.key("dedicated").flag(true);
  if (const auto& pause = node.owner_state.pause) json.key("pause").raw(dump_json(pause_json(*pause)));
  if (node.seen) json.key("seen").exact(unix_seconds(*node.seen));
  put_endpoints(json, node);
  put_measurements(json, node);
  if (planned.unavailable.empty() && !node.is_monitored()) put_offer(json, planned);
  if (!planned.gpus.empty()) put_planned_gpus(json, planned);
  if (!planned.drains.empty()) put_drains(json, planned);
  return json.end_object().take();
}

}  // namespace blomers::nodes
