// The scheduler's settings, and the file and flags that they come from.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/settings/file.hpp"
#include "scheduler/access/access_control.hpp"
#include "scheduler/alerts/rules/recipients.hpp"
#include "scheduler/alerts/rules/settings.hpp"
#include "scheduler/federation/settings.hpp"
#include "scheduler/prediction/settings.hpp"
#include "scheduler/queue/planning.hpp"
#include "scheduler/standby/pairing/settings.hpp"
#include "wire/net/endpoint.hpp"

namespace blomers::service {

struct Settings {
  std::optional<wire::Endpoint> listen = wire::Endpoint{"127.0.0.1", wire::scheduler_port};
  std::filesystem::path state_dir = default_state_folder("scheduler");
  std::string site;
  std::string public_host;  ///< the name that invitations give; by default the machine's own
  std::vector<wire::Endpoint> agents;
  std::shared_ptr<const model::PoolFile> pool;
  std::string agentx;  ///< snmpd's socket; empty if the MIB is not served
  Seconds stale_after{15};
  Seconds keep_jobs{30 * 86400};
  Seconds keep_audit{365 * 86400};
  Seconds keep_history{366 * 86400};
  Bytes history_size{2'000'000'000};
  bool node_metrics = true;
  bool enforce_requests = false;
  bool has_one_user = false;  ///< it is private to one command, and so there is nobody to block
  PlanningSettings planning;
  PredictionSettings prediction;
  AccessSettings access;
  alerts::AnnouncementSettings announcements;
  LimitSettings limits;
  alerts::Settings alerts;
  federation::Settings community;
  standby::Settings standby;
  /// Of each value that was given and that a standby should share, by its key.
  std::map<std::string, std::string> digests;
};

/// The defaults, then `file` unless it is empty, then `flags`. Throws an InputError with the file,
/// line and cause.
Settings load_settings(const std::filesystem::path& file, const std::vector<settings::Setting>& flags);

/// `loaded`, but with the `present` values of what needs a restart. It logs if those differ.
Settings reloaded(const Settings& present, Settings loaded);

/// Every key that `load_settings` knows. packaging/settings/scheduler.toml describes each.
std::vector<std::string> setting_names();

}  // namespace blomers::service
