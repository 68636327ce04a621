// The agent's JSON-RPC methods and its /metrics page: checks their params and calls what answers them.
#pragma once

#include "subagents/service/archive.hpp"
#include "subagents/service/deployer.hpp"
#include "subagents/service/settings/configuration.hpp"
#include "subagents/service/subscribers.hpp"
#include "wire/methods.hpp"

namespace blomers::agent {

/// They must outlive the methods.
struct Parts {
  const Deployer& deployer;
  Configuration& configuration;
  Archive& archive;
  Subscribers& subscribers;
};

wire::Methods make_methods(Parts parts);

}  // namespace blomers::agent
