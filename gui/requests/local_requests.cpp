#include "gui/requests/local_requests.hpp"

#include "gui/remote/parse.hpp"
#include "gui/remote/session_call.hpp"
#include "reports/owner_state.hpp"
#include "wire/access/local_agent.hpp"
#include "wire/access/profile.hpp"

namespace blomers::gui {
namespace {

/// Null if there is no answer.
Json probe(const QString& address, std::string_view method) {
  try {
    return wire::Client(address.toStdString()).call(method, Json::object(), Seconds{2});
  } catch (const Error&) {
    return nullptr;
  }
}

Address first_to_answer(const std::vector<Address>& candidates) {
  for (const Address& address : candidates) {
    const Json answer = address.direct() ? probe(address.agents.front(), "nodes.list")
                                         : probe(address.server, "service.info");
    if (answer.is_null()) continue;
    const QString socket = text_in(answer, "control_socket");
    const bool same = !socket.isEmpty() &&
                      member(probe(socket, "service.info"), "authority") == member(answer, "authority");
    return same ? Address{socket} : address;
  }
  return {};
}

OwnerStatus read_owner_status(const Json& result) {
  OwnerStatus status;
  if (const auto pause = reports::pause_in(member(result, "pause"))) status.pause = to_qt(describe(*pause));
  for (const Json& task : list_in(result, "tasks")) {
    status.tasks.push_back({0, text_in(task, "job"), text_in(task, "task"), text_in(task, "user"),
                            text_in(task, "state"), number_in(task, "cores"), number_in(task, "memory_bytes"),
                            number_in(task, "started")});
  }
  return status;
}

}  // namespace

std::vector<Address> usual_addresses() {
  std::vector<Address> addresses;
  if (const std::optional<wire::Endpoint> configured = wire::configured_scheduler())
    addresses.push_back({to_qt(configured->to_string())});
  addresses.push_back({QString("127.0.0.1:%1").arg(wire::scheduler_port)});
  for (const wire::Endpoint& agent : wire::usual_agent_endpoints()) {
    if (!agent.path.ends_with("/cpu.sock")) addresses.push_back({.agents = {to_qt(agent.to_string())}});
  }
  return addresses;
}

void find_service(Session& session, std::vector<Address> candidates, Callback<Address> reply) {
  session.run_in_background<Address>([all = std::move(candidates)] { return first_to_answer(all); },
                                     std::move(reply));
}

void ask_as_owner(Session& session, const QString& agent, const std::string& method,
                  std::optional<Seconds> length, Callback<OwnerStatus> reply) {
  const auto ask = [address = agent.toStdString(), method, length] {
    const Json params = length ? Json{{"seconds", length->count()}} : Json::object();
    return read_owner_status(wire::connect_to_local_agent(address, {})->call(method, params, Seconds{10}));
  };
  session.run_in_background<OwnerStatus>(ask, std::move(reply));
}

}  // namespace blomers::gui
