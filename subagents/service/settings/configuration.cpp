#include "subagents/service/settings/configuration.hpp"

#include <algorithm>

#include "core/file.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "subagents/service/settings/device_settings.hpp"

namespace blomers::agent {
namespace {

using settings::Setting;

/// With shorthands expanded and put first, so that "cpu.interval" overrides "polling.interval".
template <class Entry, class KeyOf>
std::vector<Entry> expand_shorthands(std::vector<Entry> entries, KeyOf key_of) {
  std::ranges::stable_partition(entries, [&](Entry& entry) { return expand_key(key_of(entry)).size() > 1; });
  std::vector<Entry> result;
  for (Entry& entry : entries) {
    for (std::string& key : expand_key(key_of(entry))) key_of(result.emplace_back(entry)) = std::move(key);
  }
  return result;
}

void apply_layer(std::span<const settings::Key> keys, std::vector<Setting> layer) {
  apply_settings(keys, expand_shorthands(std::move(layer), std::mem_fn(&Setting::key)));
}

std::vector<snmp::Profile> own_profiles(const std::filesystem::path& folder) {
  std::error_code unreadable;
  if (folder == default_profile_folder && !std::filesystem::exists(folder, unreadable)) return {};
  return snmp::read_profiles(folder);
}

settings::File read_if_there(const std::filesystem::path& file) {
  std::error_code unreadable;
  return std::filesystem::exists(file, unreadable) ? settings::read_settings(file) : settings::File{};
}

}  // namespace

Configuration::Configuration(Invocation invocation)
    : invocation_(std::move(invocation)), layers_{read_file()}, current_(resolve(layers_)) {
  current_.deployment.profiles = own_profiles(current_.startup.profile_folder);
}

settings::File Configuration::read_file() const {
  return invocation_.file.empty() ? settings::File{} : settings::read_settings(invocation_.file);
}

Settings Configuration::resolve(const Layers& layers) const {
  Settings resolved;
  if (!invocation_.proxied.settings.empty()) {
    resolved.deployment.proxied = read_device(invocation_.proxied);
    resolved.deployment.name = resolved.deployment.proxied->name;
  }
  const auto live = live_keys(resolved);
  auto all = startup_keys(resolved);
  all.insert(all.end(), live.begin(), live.end());
  apply_layer(all, layers.file.settings);
  apply_layer(all, invocation_.flags);
  apply_layer(live, layers.changed);
  resolved.devices = read_devices(layers.file.sections, layers.added_devices, resolved.deployment.name);
  return resolved;
}

Settings Configuration::resolve_live(const Layers& layers) const {
  Settings resolved = resolve(layers);
  resolved.startup = current_.startup;
  resolved.deployment.profiles = current_.deployment.profiles;
  return resolved;
}

/// Processes that share a state folder each have their own.
std::filesystem::path Configuration::state_file(std::string_view stem) const {
  const StartupSettings& startup = current_.startup;
  const bool whole = startup.resources.size() >= reports::standard_resources.size();
  return startup.state_folder / (whole ? fmt::format("{}.toml", stem)
                                       : fmt::format("{}-{}.toml", stem, name_of(startup.resources.front())));
}

void Configuration::load_changes() {
  const std::lock_guard lock(mutex_);
  Layers layers{layers_.file, read_if_there(state_file("changed")).settings,
                read_if_there(state_file("devices")).sections};
  current_ = resolve_live(layers);
  layers_ = std::move(layers);
}

Settings Configuration::current() const {
  const std::lock_guard lock(mutex_);
  return current_;
}

std::vector<std::string> Configuration::changed_keys() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> keys;
  keys.reserve(layers_.changed.size());
  for (const Setting& setting : layers_.changed) keys.push_back(setting.key);
  return keys;
}

void Configuration::set(const Changes& changes) {
  using Change = std::pair<std::string, std::optional<std::string>>;
  Settings scratch;
  const auto fixed = startup_keys(scratch);
  const auto live = live_keys(scratch);

  std::unique_lock lock(mutex_);
  Layers layers = layers_;
  auto& changed = layers.changed;
  for (const Change& change :
       expand_shorthands(std::vector<Change>(changes.begin(), changes.end()), std::mem_fn(&Change::first))) {
    if (std::ranges::count(fixed, change.first, &settings::Key::name) > 0) {
      throw InputError(in_quotes(change.first) +
                       " cannot change while the agent runs; set it in the file, and restart");
    }
    find_key(live, change.first);
    std::erase_if(changed, [&](const Setting& setting) { return setting.key == change.first; });
    if (change.second) changed.push_back({change.first, *change.second});
  }
  Settings resolved = resolve_live(layers);
  replace_file(state_file("changed"),
               "# Written by the agent: what was changed while it ran. It overrides the file and flags.\n" +
                   settings::format_settings(changed));
  layers_ = std::move(layers);
  current_ = std::move(resolved);
  lock.unlock();
  for (const auto& [key, value] : changes)
    log::info("{} is now {}", key, value ? in_quotes(*value) : "as configured");
  on_change_();
}

void Configuration::add_device(settings::Section device) {
  change_devices([&](std::vector<settings::Section>& added) { added.push_back(std::move(device)); });
}

void Configuration::remove_device(const std::string& name) {
  change_devices([&](std::vector<settings::Section>& added) {
    std::erase_if(added, [&](const settings::Section& device) { return read_device(device).name == name; });
  });
}

void Configuration::change_devices(const std::function<void(std::vector<settings::Section>&)>& edit) {
  std::unique_lock lock(mutex_);
  Layers layers = layers_;
  edit(layers.added_devices);
  Settings resolved = resolve_live(layers);
  const std::string toml =
      "# Written by the agent: the devices of \"blomers devices add\", with their secrets.\n" +
      format_devices(layers.added_devices);
  // A larger file could not be read back.
  if (std::ssize(toml) > mebibytes(1).count)
    throw InputError("this agent's list of added devices is full, at 1 MiB; add the device to another agent");
  replace_file(state_file("devices"), toml, std::filesystem::perms{0600});
  layers_ = std::move(layers);
  current_ = std::move(resolved);
  lock.unlock();
  on_change_();
}

void Configuration::reload() {
  settings::File file = read_file();
  std::unique_lock lock(mutex_);
  Layers layers = layers_;
  layers.file = std::move(file);
  Settings resolved = resolve(layers);
  if (std::exchange(resolved.startup, current_.startup) != current_.startup) {
    log::warning(
        "listen, state_dir, resources, id, root and profiles stay as they are until the agent is restarted");
  }
  resolved.deployment.profiles = own_profiles(resolved.startup.profile_folder);
  layers_ = std::move(layers);
  current_ = std::move(resolved);
  lock.unlock();
  on_change_();
}

reports::PerResource<subagents::SubagentSettings> Configuration::subagent_settings() const {
  const std::lock_guard lock(mutex_);
  return current_.subagents;
}

void Configuration::change(const reports::PerResource<subagents::SubagentSettings>& wanted) {
  for (const reports::Resource resource : reports::all_resources) {
    if (wanted[resource].threshold && std::ranges::count(polled_resources, resource) == 0) {
      throw InputError(fmt::format("{} has no threshold", name_of(resource)));
    }
  }
  Settings before = current();
  Settings after = before;
  after.subagents = wanted;
  const auto old_keys = live_keys(before);
  Changes changes;
  for (const settings::Key& key : live_keys(after)) {
    if (key.show() != find_key(old_keys, key.name).show()) changes[key.name] = key.show();
  }
  set(changes);
}

}  // namespace blomers::agent
