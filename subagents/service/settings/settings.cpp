#include "subagents/service/settings/settings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/file.hpp"
#include "core/process/system.hpp"
#include "core/text.hpp"
#include "subagents/agentx/master_socket.hpp"

namespace blomers::agent {
namespace {

using reports::Resource;
using settings::Key;
using subagents::WatchTarget;

constexpr std::size_t most_list_entries = 256;

std::string read_line(std::string_view text) {
  if (text.size() > 4096 || printable(text) != text)
    throw InputError(in_quotes(text) + " should be one line of text");
  return std::string(text);
}

std::filesystem::path read_path(const std::string& text) {
  if (text.empty()) throw InputError("a folder must be named");
  return std::filesystem::absolute(read_line(text));
}

/// A key whose value is kept in `place`.
template <class Value, class Read, class Show>
Key key_for(std::string name, std::string help, Value& place, Read read, Show show) {
  return {std::move(name), std::move(help), [&place, read](const std::string& text) { place = read(text); },
          [&place, show] { return std::string(show(place)); }};
}

const auto unchanged = [](const auto& value) { return value; };
const auto as_digits = [](const auto& value) { return fmt::to_string(value); };

template <class Read>
auto each_entry(Read read) {
  return [read](const std::string& text) {
    std::vector<decltype(read(text))> values;
    for (const std::string& entry : settings::read_list(text)) values.push_back(read(entry));
    if (values.size() > most_list_entries)
      throw InputError(fmt::format("a list has at most {} entries", most_list_entries));
    return values;
  };
}

template <class Show>
auto joined(Show show) {
  return [show](const auto& values) {
    std::string text;
    for (const auto& value : values) text.append(text.empty() ? "" : ", ").append(std::string(show(value)));
    return text;
  };
}

/// A key that may also be set to `word`, which means no value.
template <class Value, class Read, class Show>
Key optional_key(std::string name, std::string help, std::optional<Value>& place, const char* word, Read read,
                 Show show) {
  return key_for(
      std::move(name), std::move(help), place,
      [=](const std::string& text) {
        return equals_ignoring_case(trim(text), word) ? std::nullopt : std::optional(read(text));
      },
      [=](const std::optional<Value>& value) { return value ? show(*value) : word; });
}

auto duration_between(Seconds low, Seconds high) {
  return [=](const std::string& text) { return settings::read_duration(text, low, high); };
}

auto whole_between(long long low, long long high) {
  return [=](const std::string& text) {
    return static_cast<std::size_t>(settings::read_whole(text, low, high));
  };
}

const auto read_interval = duration_between(subagents::shortest_interval, subagents::longest_interval);

std::vector<Seconds> read_steps(const std::string& text) {
  auto steps = each_entry(read_interval)(text);
  if (steps.empty() || std::ranges::adjacent_find(steps, std::greater_equal{}) != steps.end()) {
    throw InputError("the steps must rise, as in \"5s, 10s, 60s\"");
  }
  return steps;
}

std::vector<Resource> read_resources(const std::string& text) {
  auto resources = each_entry(reports::parse_resource)(text);
  if (resources.empty()) throw InputError("name at least one resource");
  std::ranges::sort(resources);
  resources.erase(std::ranges::unique(resources).begin(), resources.end());
  return resources;
}

std::string read_udp_address(const std::string& text) {
  if (!text.empty() && wire::Endpoint::parse(text, 8125).is_unix())
    throw InputError("give HOST:PORT, not a path");
  return text;
}

std::string read_agentx_socket(const std::string& text) {
  if (!text.empty()) snmp::parse_master_address(text);
  return read_line(text);
}

void add_subagent_keys(std::vector<Key>& keys, Resource resource, subagents::SubagentSettings& place) {
  const std::string prefix = std::string(name_of(resource)) + '.';
  keys.push_back(key_for(prefix + "enabled", "whether the subagent runs", place.enabled, settings::read_truth,
                         as_digits));
  keys.push_back(optional_key(prefix + "interval", "a fixed period from 0.1s to 1d, or \"adaptive\"",
                              place.polling.fixed, "adaptive", read_interval, settings::show_duration));
  keys.push_back(key_for(prefix + "steps", "the intervals of adaptive polling, shortest first",
                         place.polling.steps, read_steps, joined(settings::show_duration)));
  keys.push_back(key_for(prefix + "sensitivity", "the change, as a share, that shortens the interval",
                         place.polling.sensitivity, settings::read_share, as_digits));
  if (std::ranges::count(polled_resources, resource) == 0) return;
  keys.push_back(optional_key(prefix + "threshold", "the used share that raises an event, or \"none\"",
                              place.threshold, "none", settings::read_share, as_digits));
}

reports::Pause::Cause read_pause_cause(const std::string& text) {
  const auto cause = reports::parse_pause_cause(to_lower(text));
  if (!cause || cause == reports::Pause::Cause::request || cause == reports::Pause::Cause::hours)
    throw InputError(in_quotes(text) + " should be desktop, terminal, memory or battery");
  return *cause;
}

std::string read_cgroup(const std::string& text) {
  const std::filesystem::path path = read_line(text);
  if (!text.empty() &&
      (!path.is_absolute() || !path.has_filename() || path != path.lexically_normal() || text.size() > 200))
    throw InputError("give a cgroup's path, such as \"/blomers\", or nothing");
  return text;
}

void add_owner_keys(std::vector<Key>& keys, OwnerSettings& place) {
  constexpr Seconds week = std::chrono::days{7};
  keys.insert(
      keys.end(),
      {key_for("owner.users", "who may pause this machine, besides those who sit at it", place.users,
               each_entry(read_name), joined(unchanged)),
       key_for("owner.dedicated", "whether tasks keep normal priority, since nobody sits here",
               place.dedicated, settings::read_truth, as_digits),
       key_for("owner.pause_on", "what pauses tasks by itself: desktop, terminal, memory, battery",
               place.pause_on, each_entry(read_pause_cause),
               joined([](reports::Pause::Cause cause) { return name_of(cause); })),
       key_for("owner.quiet_time", "how long after that tasks go on", place.quiet_time,
               duration_between(Seconds{1}, week), settings::show_duration),
       optional_key("owner.move_after", "how long into a pause restartable tasks are moved, or \"never\"",
                    place.move_after, "never", duration_between(Seconds{0}, week), settings::show_duration),
       key_for("owner.least_memory", "the available share below which memory is short", place.least_memory,
               settings::read_share, as_digits),
       key_for("owner.cgroup", "the cgroup that is set aside for tasks, or nothing", place.cgroup,
               read_cgroup, unchanged)});
}

Key watch_key(std::string name, std::string help, std::vector<WatchTarget>& targets, WatchTarget::Kind kind) {
  const auto read = [&targets, kind](const std::string& text) {
    std::erase_if(targets, [&](const WatchTarget& target) { return target.kind == kind; });
    for (const std::string& match : each_entry(read_line)(text)) {
      if (std::ranges::count(targets, match, &WatchTarget::name) > 0)
        throw InputError(in_quotes(match) + " is watched twice");
      targets.push_back({match, kind, match});
    }
  };
  const auto show = [&targets, kind] {
    auto own = targets;
    std::erase_if(own, [&](const WatchTarget& target) { return target.kind != kind; });
    return joined(std::mem_fn(&WatchTarget::match))(own);
  };
  return {std::move(name), std::move(help), read, show};
}

}  // namespace

Settings::Settings() {
  startup.state_folder = default_state_folder("agent");
  deployment.name = host_name();
  subagents[Resource::software].polling.fixed = std::chrono::minutes{10};
  subagents[Resource::watch].polling.fixed = Seconds{10};
  subagents[Resource::statsd].polling.fixed = Seconds{10};
  subagents[Resource::gpu].polling.fixed = Seconds{5};
  subagents[Resource::processes].polling.fixed = std::chrono::minutes{10};
  subagents[Resource::system].polling.fixed = Seconds{30};
}

bool Settings::runs(Resource resource) const {
  if (resource == Resource::watch && sources.watches.empty()) return false;
  if (resource == Resource::statsd && sources.statsd_listen.empty()) return false;
  return subagents[resource].enabled && std::ranges::count(startup.resources, resource) > 0;
}

std::vector<Key> startup_keys(Settings& settings) {
  StartupSettings& place = settings.startup;
  const auto read_endpoint = [](const std::string& text) {
    return wire::Endpoint::parse(text, wire::agent_port);
  };
  const auto resource_name = [](Resource resource) { return name_of(resource); };
  return {key_for("listen", "", place.listen, read_endpoint, std::mem_fn(&wire::Endpoint::to_string)),
          key_for("state_dir", "", place.state_folder, read_path, unchanged),
          key_for("resources", "", place.resources, read_resources, joined(resource_name)),
          key_for("id", "", place.id, read_name, unchanged),
          key_for("root", "", place.root, read_path, unchanged),
          key_for("profiles", "", place.profile_folder, read_path, unchanged)};
}

std::vector<Key> live_keys(Settings& settings) {
  using std::chrono::days;
  auto& sources = settings.sources;
  const auto read_site = [](const std::string& text) { return text.empty() ? text : read_name(text); };
  std::vector<Key> keys{
      key_for("name", "the node's name", settings.deployment.name, read_name, unchanged),
      key_for("site", "the node's location, such as a room or a building", settings.deployment.site,
              read_site, unchanged),
      key_for("role", R"("compute" to take work, or "monitor" to take none)", settings.deployment.role,
              reports::parse_node_role, [](reports::NodeRole role) { return name_of(role); }),
      key_for("agentx", "snmpd's AgentX socket, or nothing", settings.deployment.agentx, read_agentx_socket,
              unchanged),
      key_for("storage.work_folder", "where tasks keep their files", sources.work_folder, read_path,
              unchanged),
      key_for("software.path", "folders whose programs count as software", sources.program_path,
              each_entry(read_path), joined(unchanged)),
      watch_key("watch.processes", "names of programs to watch", sources.watches, WatchTarget::Kind::process),
      watch_key("watch.cgroups", "paths of cgroups to watch", sources.watches, WatchTarget::Kind::cgroup),
      key_for("statsd.listen", "HOST:PORT on which to take StatsD, or nothing", sources.statsd_listen,
              read_udp_address, unchanged),
      key_for("reports.samples", "samples in each statistical report", settings.samples_per_report,
              whole_between(1, 10'000), as_digits),
      key_for("reports.keep", "XML reports kept of each resource", settings.reports_kept,
              whole_between(0, 100'000), as_digits),
      key_for("history.keep", "how far back the history goes", settings.retention.keep,
              duration_between(Seconds{60}, days{36'500}), settings::show_duration),
      key_for("history.size", "the most disk space that the history takes", settings.retention.size,
              history::read_size_cap, settings::show_bytes),
      key_for("history.flush", "how often samples are written to disk", settings.saving_period,
              duration_between(Seconds{0.1}, Seconds{900}), settings::show_duration)};
  add_owner_keys(keys, settings.owner);
  for (const Resource resource : reports::all_resources)
    add_subagent_keys(keys, resource, settings.subagents[resource]);
  return keys;
}

std::vector<std::string> expand_key(const std::string& key) {
  if (key == "interval") return expand_key("polling.interval");
  if (key != "polling.interval" && key != "polling.steps" && key != "polling.sensitivity") return {key};
  std::vector<std::string> keys;
  keys.reserve(polled_resources.size());
  for (const Resource resource : polled_resources)
    keys.push_back(std::string(name_of(resource)) + key.substr(key.find('.')));
  return keys;
}

std::string read_name(std::string_view text) {
  if (trim(text).empty() || text.size() > 255) throw InputError("a name has from 1 to 255 bytes");
  return read_line(trim(text));
}

}  // namespace blomers::agent
