// A connection to one node's agent: directly to its socket, or through the scheduler.
#pragma once

#include <memory>
#include <string>

#include "cli/client/session.hpp"

namespace blomers::cli {

class AgentConnection {
 public:
  /// With an `agent` (HOST:PORT or a socket), `node` may be empty, or name one of its devices.
  AgentConnection(Session& session, std::string agent, std::string node)
      : session_(session), agent_(std::move(agent)), node_(std::move(node)) {}

  /// Calls one of the agent's methods. `params` is an object. If the scheduler answers from its copy, the
  /// user is told.
  Json call(std::string_view method, Json params);

  /// What the user called it.
  const std::string& name() const { return node_.empty() ? agent_ : node_; }

 private:
  Session& session_;
  std::string agent_;
  std::string node_;
  std::unique_ptr<wire::Client> client_;
  bool has_noted_copy_ = false;
};

}  // namespace blomers::cli
