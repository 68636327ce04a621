// The settings of a standby, and of a primary that has one.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/settings/keys.hpp"
#include "wire/net/endpoint.hpp"

namespace blomers::standby {

struct EtcdSettings {
  std::vector<std::string> urls;  ///< none unless failover is automatic
  Seconds lease{3};
  // PEM files, for https.
  std::filesystem::path authority;
  std::filesystem::path certificate;
  std::filesystem::path key;

  friend bool operator==(const EtcdSettings&, const EtcdSettings&) = default;
};

struct Settings {
  std::optional<wire::Endpoint> primary;  ///< to join, at the first start
  std::string invitation;
  Seconds timeout{3};  ///< for which the primary waits for its standby
  EtcdSettings etcd;

  friend bool operator==(const Settings&, const Settings&) = default;
};

/// Paths count from `folder`.
std::vector<settings::Key> settings_keys(Settings& into, const std::filesystem::path& folder);

}  // namespace blomers::standby
