// The settings under [community].
#pragma once

#include "core/settings/keys.hpp"
#include "scheduler/federation/negotiation/hosting_rules.hpp"
#include "scheduler/federation/negotiation/strategy.hpp"
#include "wire/net/endpoint.hpp"

namespace blomers::federation {

struct Settings {
  std::vector<wire::Endpoint> peers;
  std::vector<std::string> invitations;  ///< each is tried on each peer, and works on the one that made it
  std::vector<std::string> refuse;       ///< site IDs, or prefixes of them
  bool trust_sockets = true;
  bool search_together = false;
  std::string engine = "auto";  ///< with which hosted jobs' dispatchers reach this site's nodes
  HostingRules rules;
  Strategy strategy;
};

/// The keys write to `s`. A socket's path is relative to `folder`.
std::vector<settings::Key> settings_keys(Settings& s, const std::filesystem::path& folder);

}  // namespace blomers::federation
