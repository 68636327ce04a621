#include "subagents/service/device_methods.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/json.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "subagents/devices/lookup.hpp"
#include "subagents/service/devices/requests.hpp"
#include "subagents/service/devices/results.hpp"
#include "subagents/service/settings/device_settings.hpp"

namespace blomers::agent {
namespace {

constexpr int most_probes = 64;

bool is_given(const settings::Section& table, std::string_view key) {
  return std::ranges::count(table.settings, key, &settings::Setting::key) > 0;
}

/// One address may serve several devices, told apart by their communities or contexts.
bool is_same_device(const snmp::Device& a, const snmp::Device& b) {
  return snmp::parse_device_address(a.address) == snmp::parse_device_address(b.address) &&
         a.community == b.community && a.context == b.context;
}

}  // namespace

DeviceMethods::DeviceMethods(wire::EventLoop& loop, wire::Methods& methods, Deployer& deployer,
                             Configuration& configuration)
    : loop_(loop), deployer_(deployer), configuration_(configuration) {
  using enum wire::Role;
  const auto with_login = [](std::string_view params) { return fmt::format("{} {}", params, login_params); };
  methods.add("devices.list", reader, "", std::bind_front(&DeviceMethods::list, this));
  methods.add("devices.add", admin, with_login("address name site role interval force"),
              std::bind_front(&DeviceMethods::add, this));
  methods.add("devices.test", admin, with_login("address name"), std::bind_front(&DeviceMethods::test, this));
  methods.add("devices.remove", admin, "name", std::bind_front(&DeviceMethods::remove, this));
  methods.add("devices.discover", admin, with_login("range port rate offset"),
              std::bind_front(&DeviceMethods::discover, this));
}

void DeviceMethods::list(const wire::Call& call) const {
  Json devices = Json::array();
  for (const auto& node : deployer_.nodes()) {
    if (node->device) devices.push_back(json_of_device(*node));
  }
  call.reply({{"devices", std::move(devices)}});
}

void DeviceMethods::add(const wire::Call& call) {
  settings::Section table = device_table_in(call.params());
  if (!is_given(table, "address")) refuse_member("address", "given");
  set_default(table, "role", "monitor");
  snmp::Device device = read_device(table);
  check_is_new(device, is_given(table, "name"));
  if (optional_member<bool>(call.params(), "force") == true && is_given(table, "name"))
    return finish_adding(call, std::move(table), {});
  probe_for(call, std::move(device), {reports::Resource::system},
            [this, call, table](const snmp::ProbeResult& result) { finish_adding(call, table, result); });
}

void DeviceMethods::finish_adding(const wire::Call& call, settings::Section table,
                                  const snmp::ProbeResult& result) {
  const snmp::Device device = read_device(table);
  const std::string error = failure_of(result);
  if (!error.empty() && member(call.params(), "force") != true)
    throw wire::RpcError(wire::Fault::not_found, fmt::format("{} was not added: {}", device.address, error));
  check_is_new(device, is_given(table, "name"));  // another call may have added it meanwhile
  const std::string name =
      is_given(table, "name") ? device.name : name_for(device.address, result, node_names());
  set_default(table, "name", name);
  configuration_.add_device(std::move(table));
  log::info("the device {} at {} is added", in_quotes(name), device.address);

  Json reply = json_of_device(device_called(name));
  if (result.readings[reports::Resource::system]) reply.update(probe_json(device.address, result));
  call.reply(reply);
}

void DeviceMethods::test(const wire::Call& call) {
  const settings::Section table = device_table_in(call.params());
  const bool by_name = is_given(table, "name");
  if (by_name ? table.settings.size() > 1 : !is_given(table, "address"))
    throw InputError("give either the name of a device that is polled, or an address with its credentials");
  const snmp::Device device =
      by_name ? *device_called(table.settings.front().value).device : read_device(table);
  probe_for(call, device, {reports::device_resources.begin(), reports::device_resources.end()},
            [call, address = device.address, via = own_name()](const snmp::ProbeResult& result) {
              Json reply = probe_json(address, result);
              reply["via"] = via;
              reply["profiles"] = result.identity.profiles;
              reply["resources"] = readings_json(result);
              call.reply(reply);
            });
}

void DeviceMethods::remove(const wire::Call& call) {
  const snmp::Device device = *device_called(required_member<std::string>(call.params(), "name")).device;
  if (!device.added) {
    throw InputError(in_quotes(device.name) +
                     " is in its agent's settings; delete its [[device]] there, and reload the agent");
  }
  configuration_.remove_device(device.name);
  log::info("the device {} at {} is removed", in_quotes(device.name), device.address);
  call.reply_text("{}");
}

void DeviceMethods::discover(const wire::Call& call) {
  if (discovery_ && !discovery_->has_ended())
    throw wire::RpcError(wire::Fault::unavailable, "this agent runs one discovery at a time; try again soon");
  std::vector<snmp::Device> polled;
  for (const auto& node : deployer_.nodes()) {
    if (node->device) polled.push_back(*node->device);
  }
  discovery_ = std::make_unique<Discovery>(loop_, call, std::bind_front(&DeviceMethods::start_probe, this),
                                           Discovery::Known{own_name(), std::move(polled), node_names()});
}

Json DeviceMethods::json_of_device(const Node& node) const {
  Json json = device_json(*node.device, node.identity, node.latest.snapshot());
  json["via"] = own_name();
  return json;
}

void DeviceMethods::start_probe(snmp::ProbeRequest request) {
  request.done = [&loop = loop_, done = std::move(request.done)](snmp::ProbeResult result) {
    loop.post([done, result = std::move(result)] { done(result); });
  };
  deployer_.probe(std::move(request));
}

void DeviceMethods::probe_for(const wire::Call& call, snmp::Device device,
                              std::vector<reports::Resource> resources,
                              std::function<void(const snmp::ProbeResult&)> then) {
  if (probes_ == most_probes)
    throw wire::RpcError(wire::Fault::unavailable,
                         "too many devices are being tested at once; try again soon");
  start_probe({std::move(device), std::move(resources),
               [this, call, then = std::move(then)](const snmp::ProbeResult& result) {
                 --probes_;
                 if (result.interrupted) return call.fail(wire::Fault::unavailable, interruption);
                 call.attempt([&] { then(result); });
               }});
  ++probes_;
}

void DeviceMethods::check_is_new(const snmp::Device& device, bool is_named) const {
  for (const auto& node : deployer_.nodes()) {
    if (is_named && node->identity.name == device.name)
      throw InputError("there is already a node named " + in_quotes(device.name));
    if (!is_named && node->device && is_same_device(*node->device, device))
      throw InputError(
          fmt::format("{} is polled already, as {}", device.address, in_quotes(node->identity.name)));
  }
}

const Node& DeviceMethods::device_called(const std::string& name_or_id) const {
  for (const auto& node : deployer_.nodes()) {
    if (node->device && (node->identity.name == name_or_id || node->identity.id == name_or_id)) return *node;
  }
  throw wire::RpcError(wire::Fault::not_found, "this agent polls no device " + in_quotes(name_or_id));
}

std::set<std::string> DeviceMethods::node_names() const {
  std::set<std::string> names;
  for (const auto& node : deployer_.nodes()) names.insert(node->identity.name);
  return names;
}

}  // namespace blomers::agent
