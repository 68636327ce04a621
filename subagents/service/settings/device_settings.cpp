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
      {"site", "", [&](const std::string& text) { device.site = text.empty() ? text : read_name(text); }},
      {"interval", "",
       [&](const std::string& text) {
         device.interval = settings::read_duration(text, Seconds{1}, subagents::longest_interval);
       }},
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

std::vector<snmp::Device> read_devices(std::span<const settings::Section> configured,
                                       std::span<const settings::Section> added, const std::string& taken) {
  std::vector<snmp::Device> devices;
  std::set<std::string> names{taken};
  const auto read = [](const settings::Section& section) {
    if (section.name != "device") {
      throw InputError(section.where, in_quotes(section.name) + " is no list of tables; only [[device]] is");
    }
    return read_device(section);
  };
  const auto refuse_name = [](const settings::Section& section, const std::string& name) {
    throw InputError(section.where, "there is already a node named " + in_quotes(name));
  };
  for (const settings::Section& section : configured) {
    devices.push_back(read(section));
    if (!names.insert(devices.back().name).second) refuse_name(section, devices.back().name);
  }
  for (const settings::Section& section : added) {
    snmp::Device device = read(section);
    device.added = true;
    if (device.name == taken) refuse_name(section, device.name);
    if (names.insert(device.name).second) devices.push_back(std::move(device));
  }
  return devices;
}

std::string format_devices(std::span<const settings::Section> sections) {
  std::string toml;
  for (const settings::Section& section : sections)
    toml.append("\n[[device]]\n").append(settings::format_settings(section.settings));
  return toml;
}

}  // namespace blomers::agent
