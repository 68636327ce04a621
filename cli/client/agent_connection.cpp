#include "cli/client/agent_connection.hpp"

#include "core/json.hpp"

namespace blomers::cli {

Json AgentConnection::call(std::string_view method, Json params) {
  if (agent_.empty()) {
    return session_.scheduler().call("nodes.call",
                                     {{"node", node_}, {"method", method}, {"params", std::move(params)}});
  }
  if (!client_)
    client_ = std::make_unique<wire::Client>(wire::Target{wire::Endpoint::parse(agent_, wire::agent_port)});
  if (!node_.empty()) params["node"] = node_;
  return client_->call(method, params);
}

}  // namespace blomers::cli
