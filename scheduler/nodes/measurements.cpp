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

}  // namespace blomers::nodes
