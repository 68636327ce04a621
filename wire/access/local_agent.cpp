#include "wire/access/local_agent.hpp"

#include <vector>

#include "core/json.hpp"

namespace blomers::wire {
namespace {

std::vector<Endpoint> agent_endpoints(const std::string& address, const std::filesystem::path& state_folder) {
  if (!address.empty()) return {Endpoint::parse(address, agent_port)};
  const std::vector<std::filesystem::path> usual{default_state_folder("agent"), "/var/lib/blomers/agent"};
  std::vector<Endpoint> endpoints;
  for (const std::filesystem::path& folder : state_folder.empty() ? usual : std::vector{state_folder}) {
    // A process that measures the processors apart has a socket of its own.
    endpoints.push_back(Endpoint::unix_socket(folder / "cpu.sock"));
    endpoints.push_back(Endpoint::unix_socket(folder / control_socket_name));
  }
  if (state_folder.empty()) endpoints.push_back({"127.0.0.1", agent_port});
  return endpoints;
}

}  // namespace

std::vector<Endpoint> usual_agent_endpoints() {
  return agent_endpoints("", {});
}

std::unique_ptr<Client> connect_to_local_agent(const std::string& address,
                                               const std::filesystem::path& state_folder) {
  std::string cause;
  for (const Endpoint& endpoint : agent_endpoints(address, state_folder)) {
    try {
      auto agent = std::make_unique<Client>(Target{endpoint});
      const Json answer = agent->call("owner.socket", Json::object(), Seconds{10});
      if (endpoint.is_unix()) return agent;
      return std::make_unique<Client>(
          Target{Endpoint::unix_socket(required_member<std::string>(answer, "socket"))});
    } catch (const Error& failure) {
      const auto* const refusal = dynamic_cast<const RpcError*>(&failure);
      if (refusal != nullptr && refusal->fault() == Fault::unknown_method)
        throw Error(endpoint.to_string() + " is not an agent, or is one that is too old to pause tasks");
      cause = failure.what();
    }
  }
  throw Error("no agent answers on this machine (" + cause + "); name it with --agent or --state-dir");
}

}  // namespace blomers::wire
