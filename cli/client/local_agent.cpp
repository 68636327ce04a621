#include "cli/client/local_agent.hpp"

#include <vector>

#include "core/json.hpp"

namespace blomers::cli {
namespace {

std::vector<wire::Endpoint> agent_endpoints(const std::string& address,
                                            const std::filesystem::path& state_folder) {
  if (!address.empty()) return {wire::Endpoint::parse(address, wire::agent_port)};
  const std::vector<std::filesystem::path> usual{default_state_folder("agent"), "/var/lib/blomers/agent"};
  std::vector<wire::Endpoint> endpoints;
  for (const std::filesystem::path& folder : state_folder.empty() ? usual : std::vector{state_folder}) {
    // A process that measures the processors apart has a socket of its own.
    endpoints.push_back(wire::Endpoint::unix_socket(folder / "cpu.sock"));
    endpoints.push_back(wire::Endpoint::unix_socket(folder / wire::control_socket_name));
  }
  if (state_folder.empty()) endpoints.push_back({"127.0.0.1", wire::agent_port});
  return endpoints;
}

}  // namespace

std::unique_ptr<wire::Client> connect_to_local_agent(const std::string& address,
                                                     const std::filesystem::path& state_folder) {
  std::string cause;
  for (const wire::Endpoint& endpoint : agent_endpoints(address, state_folder)) {
    try {
      auto agent = std::make_unique<wire::Client>(wire::Target{endpoint});
      const Json answer = agent->call("owner.socket", Json::object(), Seconds{10});
      if (endpoint.is_unix()) return agent;
      return std::make_unique<wire::Client>(
          wire::Target{wire::Endpoint::unix_socket(required_member<std::string>(answer, "socket"))});
    } catch (const Error& failure) {
      const auto* const refusal = dynamic_cast<const wire::RpcError*>(&failure);
      if (refusal != nullptr && refusal->fault() == wire::Fault::unknown_method)
        throw Error(endpoint.to_string() + " is not an agent, or is one that is too old to pause tasks");
      cause = failure.what();
    }
  }
  throw Error("no agent answers on this machine (" + cause + "); name it with --agent or --state-dir");
}

}  // namespace blomers::cli
