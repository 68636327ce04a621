#include "scheduler/nodes/measurements.hpp"

#include <algorithm>
#include <tuple>

#include "core/encoding.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "reports/memory_mounts.hpp"

namespace blomers::nodes {
namespace {

constexpr double most_bytes = 0x1p60;
constexpr double most_processors = 1e6;

std::optional<double> measured(const Json& report, std::string_view key, double highest = most_bytes) {
  const Json& value = member(report, key);
  if (!value.is_number() || value < 0 || value > highest) return std::nullopt;
  return value.get<double>();
}

std::string_view reported_text(const Json& report, std::string_view key) {
  const Json& value = member(report, key);
  return value.is_string() ? utf8_prefix(value.get_ref<const std::string&>(), 255) : "";
}

std::optional<Recent> recent_in(const Json& report) {
  const Json& recent = member(report, "recent");
  const std::optional<double> mean = measured(recent, "mean");
  if (!mean) return std::nullopt;
  return Recent{*mean, measured(recent, "deviation").value_or(0), measured(recent, "minimum").value_or(0)};
}

SpaceMeasurements space_in(const Json& report, std::string_view status) {
  return {std::string(status),
          measured(report, "total_bytes"),
          measured(report, "available_bytes"),
          recent_in(report),
          measured(report, "used", 1),
          printable(reported_text(report, "name")),
          printable(reported_text(report, "error"))};
}

/// A device names no work folder. Its disk is its largest file system, and one in memory only if it has no
/// other. The choice does not depend on use, so it stays the same when that disk fills.
SpaceMeasurements work_space_in(const Json& report, std::string_view status) {
  const auto rank = [](const Json& item) {
    return std::tuple(member(item, "work") == true, member(item, "read_only") != true,
                      !reports::is_memory_mount(reported_text(item, "name"), reported_text(item, "device")),
                      measured(item, "total_bytes"));
  };
  const Json& items = member(report, "items");
  const auto chosen = std::max_element(items.begin(), items.end(),
                                       [&](const Json& a, const Json& b) { return rank(a) < rank(b); });
  if (chosen == items.end()) return {std::string(status)};
  SpaceMeasurements space = space_in(*chosen, status);
  if (reported_text(*chosen, "status") != "ok" || member(*chosen, "read_only") == true) {
    space.available.reset();
    space.used.reset();
  }
  return space;
}

NetworkMeasurements traffic_in(const Json& report, std::string_view status) {
  NetworkMeasurements network{std::string(status)};
  const auto add = [](std::optional<double>& sum, std::optional<double> rate) {
    if (rate) sum = sum.value_or(0) + *rate;
  };
  for (const Json& item : member(report, "items")) {
    if (member(item, "loopback") == true || member(item, "in_total") == false) continue;
    add(network.receive, measured(item, "receive_bytes_per_second"));
    add(network.transmit, measured(item, "transmit_bytes_per_second"));
  }
  return network;
}

std::shared_ptr<const Inventory> inventory_in(const Json& report) {
  std::vector<Inventory::Package> packages;
  VersionRules rules = VersionRules::generic;
  for (const Json& item : member(report, "items")) {
    packages.push_back({reported_text(item, "name"), reported_text(item, "version")});
    rules = parse_version_rules(reported_text(item, "origin")).value_or(rules);
  }
  return std::make_shared<const Inventory>(std::move(packages), rules);
}

GpuMeasurements gpus_in(const Json& report, std::string_view status) {
  constexpr std::size_t most_devices = 256;
  const auto text = [](const Json& object, std::string_view key) {
    return printable(reported_text(object, key));
  };
  GpuMeasurements gpus{std::string(status), text(report, "error")};
  for (const Json& item : member(report, "items")) {
    if (gpus.devices.size() == most_devices) break;
    gpus.devices.push_back({text(item, "name"), text(item, "status"), text(item, "error"),
                            text(item, "vendor"), text(item, "model"), text(item, "id"),
                            member(item, "integrated") == true, measured(item, "used", 1),
                            measured(item, "total_bytes"), measured(item, "available_bytes"),
                            measured(item, "temperature_celsius", 1e3), measured(item, "power_watts", 1e5),
                            measured(item, "energy_joules"), measured(item, "task_processes"),
                            measured(item, "other_processes"), measured(item, "task_memory_bytes")});
  }
  return gpus;
}

void put_whole(Json& object, const char* key, std::optional<double> value) {
  if (value) object[key] = std::llround(*value);
}

Json gpu_json(const MeasuredGpu& device) {
  Json json{{"name", device.name},   {"status", device.status}, {"vendor", device.vendor},
            {"model", device.model}, {"id", device.id},         {"integrated", device.integrated}};
  if (!device.error.empty()) json["error"] = device.error;
  if (device.used) json["used"] = *device.used;
  if (device.temperature) json["temperature_celsius"] = *device.temperature;
  if (device.power) json["power_watts"] = *device.power;
  put_whole(json, "total_bytes", device.total);
  put_whole(json, "available_bytes", device.available);
  put_whole(json, "other_processes", device.other_processes);
  return json;
}

}  // namespace

void Measurements::apply(std::string_view resource, const Json& report) {
  const std::string_view status = reported_text(report, "status");
  if (resource == "cpu") {
    cpu = {std::string(status),
           measured(report, "count", most_processors),
           measured(report, "limit_cores", most_processors),
           measured(report, "used", 1),
           recent_in(report),
           measured(report, "power_watts", 1e6),
           printable(reported_text(report, "error"))};
  } else if (resource == "memory") {
    memory = space_in(report, status);
  } else if (resource == "storage") {
    storage = work_space_in(report, status);
  } else if (resource == "network") {
    network = traffic_in(report, status);
  } else if (resource == "gpu") {
    gpu = gpus_in(report, status);
  } else if (resource == "software") {
    std::shared_ptr<const Inventory> inventory = inventory_in(report);
    if (software.inventory && *software.inventory == *inventory) inventory = software.inventory;
    software = {std::string(status), std::string(reported_text(report, "system")), std::move(inventory)};
  }
}

Json to_json(const Measurements& measurements, const std::function<bool(const std::string&)>& is_up) {
  Json json;
  const auto begin = [&](const std::string& resource, const std::string& status) -> Json& {
    const bool known = !status.empty() && status != "absent";
    return json[resource] = {{"status", !known ? "absent" : is_up(resource) ? status : "stale"}};
  };
  Json& cpu = begin("cpu", measurements.cpu.status);
  put_whole(cpu, "count", measurements.cpu.count);
  if (measurements.cpu.used) cpu["used"] = *measurements.cpu.used;
  for (const auto& [resource, space] :
       {std::pair{"memory", &measurements.memory}, {"storage", &measurements.storage}}) {
    Json& sizes = begin(resource, space->status);
    put_whole(sizes, "total_bytes", space->total);
    put_whole(sizes, "available_bytes", space->available);
    if (space->used) sizes["used"] = *space->used;
    if (!space->name.empty()) sizes["name"] = space->name;
  }
  Json& network = begin("network", measurements.network.status);
  put_whole(network, "receive_bytes_per_second", measurements.network.receive);
  put_whole(network, "transmit_bytes_per_second", measurements.network.transmit);
  Json& software = begin("software", measurements.software.status);
  if (!measurements.software.system.empty()) software["system"] = measurements.software.system;
  if (measurements.software.status == "ok") software["packages"] = measurements.software.inventory->size();
  if (measurements.gpu.status.empty()) return json;
  Json& gpu = begin("gpu", measurements.gpu.status);
  if (!measurements.gpu.error.empty()) gpu["error"] = measurements.gpu.error;
  gpu["items"] = Json::array();
  for (const MeasuredGpu& device : measurements.gpu.devices) gpu["items"].push_back(gpu_json(device));
  return json;
}

}  // namespace blomers::nodes
