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

}  // namespace

Configuration::Configuration(Invocation invocation)
    : invocation_(std::move(invocation)), file_(read_file()), current_(resolve(file_, {})) {}

settings::File Configuration::read_file() const {
  return invocation_.file.empty() ? settings::File{} : settings::read_settings(invocation_.file);
}

Settings Configuration::resolve(const settings::File& file, const std::vector<Setting>& changed) const {
  Settings resolved;
  if (!invocation_.proxied.settings.empty()) {
    resolved.deployment.proxied = read_device(invocation_.proxied);
    resolved.deployment.name = resolved.deployment.proxied->name;
  }
  const auto live = live_keys(resolved);
  auto all = startup_keys(resolved);
  all.insert(all.end(), live.begin(), live.end());
  apply_layer(all, file.settings);
  apply_layer(all, invocation_.flags);
  apply_layer(live, changed);
  resolved.deployment.devices = read_devices(file.sections, resolved.deployment.name);
  return resolved;
}

/// Processes that share a state folder each have their own.
std::filesystem::path Configuration::changes_file() const {
  const StartupSettings& startup = current_.startup;
  const bool whole = startup.resources.size() >= reports::standard_resources.size();
  return startup.state_folder /
         (whole ? "changed.toml" : fmt::format("changed-{}.toml", name_of(startup.resources.front())));
}

void Configuration::load_changes() {
  const std::lock_guard lock(mutex_);
  if (std::error_code unreadable; !std::filesystem::exists(changes_file(), unreadable)) return;
  auto changed = settings::read_settings(changes_file()).settings;
  current_ = resolve(file_, changed);
  changed_ = std::move(changed);
}

Settings Configuration::current() const {
  const std::lock_guard lock(mutex_);
  return current_;
}

std::vector<std::string> Configuration::changed_keys() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> keys;
  keys.reserve(changed_.size());
  for (const Setting& setting : changed_) keys.push_back(setting.key);
  return keys;
}

void Configuration::set(const Changes& changes) {
  using Change = std::pair<std::string, std::optional<std::string>>;
  Settings scratch;
  const auto fixed = startup_keys(scratch);
  const auto live = live_keys(scratch);

  std::unique_lock lock(mutex_);
  auto changed = changed_;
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
  Settings resolved = resolve(file_, changed);
  resolved.startup = current_.startup;
  replace_file(changes_file(),
               "# Written by the agent: what was changed while it ran. It overrides the file and flags.\n" +
                   settings::format_settings(changed));
  changed_ = std::move(changed);
  current_ = std::move(resolved);
  lock.unlock();
  for (const auto& [key, value] : changes)
    log::info("{} is now {}", key, value ? in_quotes(*value) : "as configured");
  on_change_();
}

void Configuration::reload() {
  settings::File file = read_file();
  std::unique_lock lock(mutex_);
  Settings resolved = resolve(file, changed_);
  if (std::exchange(resolved.startup, current_.startup) != current_.startup) {
    log::warning("listen, state_dir, resources, id and root stay as they are until the agent is restarted");
  }
  file_ = std::move(file);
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
