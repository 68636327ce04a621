#include "scheduler/nodes/methods/agent_changes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/encoding.hpp"
#include "core/json.hpp"
#include "core/log.hpp"
#include "core/process/shell_words.hpp"
#include "core/text.hpp"
#include "scheduler/nodes/methods/agent_relay.hpp"

namespace blomers::service {

struct AgentChanges::Request {
  wire::Call call;
  AgentChange change;
  Json params;
  bool went_unanswered = false;  ///< so the change may have been made
};

namespace {

/// `socket` is empty if the agent did not name its own.
void refuse_with_advice(const std::string& method, const std::string& socket,
                        const wire::OnAnswer& on_answer) {
  std::string advice =
      "its agent was added by address, so it takes no changes from the scheduler; enrol it with \"blomers "
      "invite\"";
  const std::string place = socket.empty() ? "STATE_DIR/control.sock" : quoted_word(printable(socket));
  if (method == "settings.set")
    advice += fmt::format(", or run this on its machine: sudo blomers configure --agent {} KEY=VALUE", place);
  if (method.starts_with("devices."))
    advice += fmt::format(", or repeat this command on its machine, as root, with --agent {}", place);
  Json nothing;
  on_answer(nothing, wire::RpcError(wire::Fault::forbidden, advice));
}

bool lists_node(const Json& listing, const std::string& id) {
  return std::ranges::any_of(member(listing, "nodes"),
                             [&](const Json& node) { return member(node, "id") == id; });
}

}  // namespace

AgentChanges::AgentChanges(wire::EventLoop& loop, const Clock& clock, db::Database& database,
                           GroupCommit& commits, nodes::LivePool& pool)
    : loop_(loop), clock_(clock), audit_(database), commits_(commits), pool_(pool) {}

void AgentChanges::make(const wire::Call& call, const AgentChange& change, const Json& params) {
  const auto request = std::make_shared<Request>(Request{call, change, params});
  if (change.action.empty()) return ask_all(request, 0);
  // The entry is written first, so that no crash and no full disk leaves a change without one.
  const auto connection = call.connection();
  const db::AuditEntry entry{clock_.utc(), call.caller().user,
                             connection ? connection->credentials().address : "",
                             change.action + ".unconfirmed", change.subject};
  const auto id = std::make_shared<std::int64_t>();
  commits_.commit({.write = [this, id, entry] { *id = audit_.append(entry); },
                   .committed = [this, id, request] { ask_all(request, *id); },
                   .failed =
                       [call](const std::exception_ptr& cause) {
                         call.attempt([&] { std::rethrow_exception(cause); });
                       }});
}

void AgentChanges::ask_all(const SharedRequest& request, std::int64_t audit_id) {
  const auto on_all = [this, request, audit_id, alive = std::weak_ptr(alive_)](const Answers& answers,
                                                                               const Json& merged) {
    Json result = merged;
    std::string subject = request->change.subject;
    if (!answers.failure && request->change.on_result && !alive.expired())
      log::failures_of([&] { request->change.on_result(result, subject); });
    const auto answer = [call = request->call, failure = answers.failure, result] {
      failure ? call.fail(failure->fault(), failure->what()) : call.reply(result);
    };
    if (request->change.action.empty() || alive.expired()) return answer();
    std::string action = request->change.action;
    if (answers.failure) {
      action += answers.successes > 0 || request->went_unanswered ? ".unconfirmed" : ".refused";
      subject += fmt::format(": {}", utf8_prefix(answers.failure->what(), 500));
    }
    commits_.commit({.write = [this, audit_id, action, subject] { audit_.amend(audit_id, action, subject); },
                     .committed = answer,
                     .failed = [answer](const std::exception_ptr&) { answer(); }});
  };
  const wire::OnAnswer on_answer = gather_answers(request->change.addresses.size(), on_all);
  for (const std::string& address : request->change.addresses) ask(request, address, on_answer);
}

void AgentChanges::ask(const SharedRequest& request, const std::string& address,
                       const wire::OnAnswer& on_answer) {
  const std::shared_ptr<wire::Connection> agent = pool_.links().connection(address);
  if (!agent) {
    Json nothing;
    return on_answer(nothing, wire::RpcError(wire::Fault::unavailable, "its agent is down"));
  }
  const auto on_socket = [this, request, on_answer, alive = std::weak_ptr(alive_)](
                             Json& result, const std::optional<wire::RpcError>&) {
    const Json& socket = member(result, "socket");
    if (alive.expired() || !socket.is_string())
      return refuse_with_advice(request->change.method, "", on_answer);
    ask_on_socket(request, socket.get<std::string>(), on_answer);
  };
  const auto on_first_answer = [on_answer, on_socket, is_dialled = pool_.links().dials(address),
                                weak = std::weak_ptr(agent)](Json& result,
                                                             const std::optional<wire::RpcError>& error) {
    const auto connection = weak.lock();
    if (!is_dialled || !connection || !error || error->fault() != wire::Fault::forbidden)
      return on_answer(result, error);
    connection->call("owner.socket", nullptr, on_socket);
  };
  send(request, *agent, on_first_answer);
}

/// An agent may itself answer "unavailable", as for a device that it cannot reach, and that is a refusal.
void AgentChanges::send(const SharedRequest& request, wire::Connection& agent,
                        const wire::OnAnswer& on_answer) {
  const auto on_end = [request, on_answer, &agent, &clock = clock_, sent = clock_.monotonic()](
                          Json& result, const std::optional<wire::RpcError>& error) {
    // Timers run on a coarser clock.
    const bool timed_out = clock.monotonic() - sent > request->change.timeout - Seconds{0.1};
    request->went_unanswered |= error && (timed_out || !agent.is_open());
    on_answer(result, error);
  };
  agent.call(request->change.method, request->params, on_end, request->change.timeout);
}

void AgentChanges::ask_on_socket(const SharedRequest& request, const std::string& socket,
                                 const wire::OnAnswer& on_answer) {
  const auto place = socket_calls_.emplace(socket_calls_.end());
  const auto finish = [this, place, request, socket, on_answer](Json& result,
                                                                const std::optional<wire::RpcError>& error) {
    loop_.post([this, place, alive = std::weak_ptr(alive_)] {
      if (!alive.expired()) socket_calls_.erase(place);
    });
    if (error && error->fault() == wire::Fault::forbidden)
      return refuse_with_advice(request->change.method, socket, on_answer);
    on_answer(result, error);
  };
  // The port may be a tunnel to another machine, where that path is another agent's.
  const auto on_listing = [this, place, request, finish](Json& listing,
                                                         const std::optional<wire::RpcError>&) {
    wire::Connection* const connection = (*place)->connection();
    if (connection == nullptr || !lists_node(listing, request->change.node))
      return finish(listing, wire::RpcError(wire::Fault::forbidden, ""));
    send(request, *connection, finish);
  };
  place->emplace(loop_, wire::Target{wire::Endpoint::unix_socket(socket)}, "nodes.list", nullptr, on_listing);
}

}  // namespace blomers::service
