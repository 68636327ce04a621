#include "cli/client/agent_connection.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/json.hpp"
#include "core/text.hpp"

namespace blomers::cli {

Json AgentConnection::call(std::string_view method, Json params) {
  if (agent_.empty()) {
    Json result = session_.scheduler().call(
        "nodes.call", {{"node", node_}, {"method", method}, {"params", std::move(params)}});
    if (member(result, "copy") == true && !std::exchange(has_noted_copy_, true)) {
      const auto last = optional_member<double>(result, "last_report");
      fmt::print(stderr, "blomers: the agent of {} is down, so this is from the scheduler's copy{}\n",
                 printable(node_),
                 last ? "; its last report is of " + format_local_time(from_unix_seconds(*last)) : "");
    }
    return result;
  }
  if (!client_)
    client_ = std::make_unique<wire::Client>(wire::Target{wire::Endpoint::parse(agent_, wire::agent_port)});
  if (!node_.empty()) params["node"] = node_;
  return client_->call(method, params);
}

}  // namespace blomers::cli
