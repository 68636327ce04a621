// The agent's JSON-RPC methods and its /metrics page: checks their params and calls what answers them.
#pragma once

#include "subagents/service/deployer.hpp"
#include "subagents/service/history_worker.hpp"
#include "subagents/service/settings/configuration.hpp"
#include "subagents/service/subscribers.hpp"
#include "wire/methods.hpp"

namespace blomers::agent {

/// They must outlive the methods.
struct MethodContext {
  const Deployer& deployer;
  Configuration& configuration;
  HistoryWorker& history_worker;
  Subscribers& subscribers;
  std::function<std::string()> owner_state;  ///< as JSON text, or empty
};

wire::Methods make_methods(MethodContext context);

}  // namespace blomers::agent
