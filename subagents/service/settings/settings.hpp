// Everything that can be set in an agent, and the key of each setting.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/settings/keys.hpp"
#include "db/history/store.hpp"
#include "subagents/devices/device.hpp"
#include "subagents/devices/profiles/profile.hpp"
#include "subagents/polling/control.hpp"
#include "subagents/polling/source.hpp"
#include "subagents/tasks/owner_settings.hpp"
#include "wire/net/endpoint.hpp"

namespace blomers::agent {

/// The resources whose use changes quickly: they have thresholds, and "polling.*" sets them all.
inline constexpr std::array polled_resources{reports::Resource::cpu, reports::Resource::memory,
                                             reports::Resource::network, reports::Resource::storage};

/// It alone may be missing.
inline constexpr const char* default_profile_folder = "/etc/blomers/profiles";

/// The settings that need a restart.
struct StartupSettings {
  wire::Endpoint listen{"127.0.0.1", wire::agent_port};
  std::filesystem::path state_folder;
  std::vector<reports::Resource> resources{reports::all_resources.begin(), reports::all_resources.end()};
  std::string id;  ///< in place of the one in the state folder
  std::filesystem::path root = "/";
  std::filesystem::path profile_folder = default_profile_folder;

  friend bool operator==(const StartupSettings&, const StartupSettings&) = default;
};

/// The first node, the AgentX socket and the profiles. A change restarts every subagent.
struct Deployment {
  std::string name;
  std::string site;
  reports::NodeRole role = reports::NodeRole::compute;  ///< of this machine; each device has its own
  std::string agentx;
  std::optional<snmp::Device> proxied;  ///< served in place of this machine
  std::vector<snmp::Profile> profiles;  ///< the user's

  friend bool operator==(const Deployment&, const Deployment&) = default;
};

struct Settings {
  Settings();

  StartupSettings startup;
  Deployment deployment;
  std::vector<snmp::Device> devices;
  reports::PerResource<subagents::SubagentSettings> subagents;
  subagents::SourceOptions sources;  ///< except the root
  std::size_t samples_per_report = 60;
  std::size_t reports_kept = 10;
  history::Retention retention;
  Seconds saving_period{120};
  OwnerSettings owner;

  /// Whether this process samples the resource.
  bool runs(reports::Resource resource) const;
};

/// They read into, and show, `settings`, which must outlive them.
std::vector<settings::Key> startup_keys(Settings& settings);
/// The keys that a running agent can change.
std::vector<settings::Key> live_keys(Settings& settings);

/// The keys that one such as "polling.interval" stands for, or else `key` alone.
std::vector<std::string> expand_key(const std::string& key);

/// A name for a node or a location. Throws an InputError unless it is one short line of text.
std::string read_name(std::string_view text);

}  // namespace blomers::agent
