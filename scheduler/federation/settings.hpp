// The settings under [community].
#pragma once

#include "core/settings/keys.hpp"
#include "scheduler/federation/negotiation/hosting_rules.hpp"
#include "scheduler/federation/negotiation/strategy.hpp"
#include "wire/net/endpoint.hpp"

namespace blomers::service {

struct FederationSettings {
  std::vector<wire::Endpoint> peers;
  std::vector<std::string> invitations;  ///< each is tried on each peer, and works on the one that made it
  std::vector<std::string> refuse;       ///< IDs, or their starts
  bool trust_sockets = true;
  bool search_together = false;
  std::string engine = "auto";  ///< by which guests' dispatchers reach this site's nodes
  federation::HostingRules terms;
  federation::Strategy strategy;
};

/// The keys write to `settings`. A socket's path counts from `folder`.
std::vector<settings::Key> community_keys(FederationSettings& settings, const std::filesystem::path& folder);

}  // namespace blomers::service
