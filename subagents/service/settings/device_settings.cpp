#include "subagents/service/settings/device_settings.hpp"

#include <set>

#include "core/settings/keys.hpp"
#include "core/text.hpp"
#include "subagents/service/settings/settings.hpp"

namespace blomers::agent {
namespace {

std::vector<settings::Key> device_keys(snmp::Device& device, const std::filesystem::path& folder) {
  std::vector<settings::Key> keys{
      {"name", "", [&](const std::string& text) { device.name = read_name(text); }},
      {"role", "", [&](const std::string& text) { device.role = reports::parse_node_role(text); }},
      {"version", "", [&](const std::string& text) { device.version = snmp::parse_version(text); }},
      {"timeout", "",
       [&](const std::string& text) {
         device.timeout = settings::read_duration(text, Seconds{0.05}, Seconds{60});
       }},
      {"retries", "", [&](const std::string& text) {
         device.retries = static_cast<int>(settings::read_whole(text, 0, 10));
       }}};
  const auto add_text = [&](const std::string& name, std::string& place) {
    keys.push_back({name, "", [&place](const std::string& text) { place = text; }});
  };
  const auto add_secret = [&](const std::string& name, snmp::Secret& place) {
    add_text(name, place.text);
    keys.push_back(
        {name + "_file", "", [&place, folder](const std::string& text) { place.file = folder / text; }});
  };
  add_text("address", device.address);
  add_text("user", device.user);
  add_text("context", device.context);
  add_text("auth_protocol", device.auth_protocol);
  add_text("privacy_protocol", device.privacy_protocol);
  add_secret("community", device.community);
  add_secret("auth_password", device.auth_password);
  add_secret("privacy_password", device.privacy_password);
  return keys;
}

}  // namespace

snmp::Device read_device(const settings::Section& section) {
  snmp::Device device;
  apply_settings(device_keys(device, std::filesystem::path(section.where.file).parent_path()),
                 section.settings);
  if (device.name.empty()) device.name = device.address;
  try {
    snmp::validate(device);
  } catch (const InputError& error) {
    if (section.where.file.empty()) throw;
    throw InputError(section.where, error.what());
  }
  return device;
}

std::vector<snmp::Device> read_devices(std::span<const settings::Section> sections,
                                       const std::string& taken) {
  std::vector<snmp::Device> devices;
  std::set<std::string> names{taken};
  for (const settings::Section& section : sections) {
    if (section.name != "device") {
      throw InputError(section.where, in_quotes(section.name) + " is no list of tables; only [[device]] is");
    }
    devices.push_back(read_device(section));
    if (!names.insert(devices.back().name).second) {
      throw InputError(section.where, "there is already a node named " + in_quotes(devices.back().name));
    }
  }
  return devices;
}

}  // namespace blomers::agent
