#include "gui/requests/node_requests.hpp"

#include "core/error.hpp"
#include "gui/remote/parse.hpp"
#include "gui/remote/session_call.hpp"

namespace blomers::gui {
namespace {

/// The start of an invitation's command, and its warning. Throws an InputError.
Invitation address_invitation(const Json& service, const InvitationRequest& request) {
  const auto own =
      wire::Endpoint::parse(required_member<std::string>(service, "address"), wire::scheduler_port);
  const auto endpoint =
      request.address.isEmpty() ? own : wire::Endpoint::parse(request.address.toStdString(), own.port);
  if (endpoint.is_unix()) throw InputError("the scheduler's address must be HOST or HOST:PORT");
  const QString address = to_qt(endpoint.to_string());
  Invitation invitation{(request.user.isEmpty() ? "blomers-agent --join " : "blomers join ") +
                        (address.startsWith('[') ? '\'' + address + '\'' : address)};
  const std::vector<wire::SocketAddress> bound =
      wire::numeric_addresses(wire::Endpoint::parse(required_member<std::string>(service, "listen"), 0));
  if (request.address.isEmpty() && !bound.empty() && bound.front().is_local())
    invitation.warning =
        QString(R"(The scheduler listens only on loopback. For other machines, set listen to "0.0.0.0:%1".)")
            .arg(own.port);
  return invitation;
}

std::vector<NodeTask> read_node_tasks(const Json& result) {
  std::vector<NodeTask> tasks;
  for (const Json& task : list_in(result, "tasks")) {
    tasks.push_back({required_member<std::int64_t>(task, "id"), text_in(task, "job"), text_in(task, "task"),
                     text_in(task, "user"), member(task, "frozen") == true ? "frozen" : "running",
                     number_in(task, "cores"), number_in(task, "memory_bytes"), number_in(task, "start"),
                     number_in(task, "end")});
  }
  return tasks;
}

}  // namespace

void invite(Session& session, const InvitationRequest& request, const Callback<Invitation>& reply) {
  Json params{{"uses", request.uses}, {"lifetime", request.lifetime.count()}};
  if (!request.user.isEmpty())
    params.update({{"user", request.user.toStdString()}, {"role", request.role.toStdString()}});
  const Callback<Invitation> create = [&session, params, reply](const Result<Invitation>& begun) {
    if (!begun.value) return reply(begun);
    const auto complete = [start = *begun.value](const Json& result) {
      return Invitation{start.command + ' ' + text_in(result, "invitation"),
                        required_member<double>(result, "expires"), start.warning};
    };
    session.call({}, "invitations.create", params, complete, reply);
  };
  session.call(
      {}, "service.info", {}, [request](const Json& service) { return address_invitation(service, request); },
      create);
}

void drain_node(Session& session, const Node& node, const Drain& drain, Callback<QString> reply) {
  const double now = session.now();
  Json params{{"node", node.id.toStdString()}, {"reason", drain.reason.toStdString()}};
  if (drain.from > now) params["from"] = drain.from;
  if (drain.until) params["until"] = *drain.until;
  const QString done =
      node.name + " takes no new work" + (drain.from > now ? " from " + format_time(drain.from, now) : "") +
      (drain.until ? " until " + format_time(*drain.until, now) : " until it is resumed") + '.';
  session.call({}, "nodes.drain", std::move(params), say(done), std::move(reply));
}

void resume_node(Session& session, const Node& node, Callback<QString> reply) {
  session.call({}, "nodes.resume", {{"node", node.id.toStdString()}}, say("Resumed " + node.name + '.'),
               std::move(reply));
}

void remove_node(Session& session, const Node& node, Callback<QString> reply) {
  session.call({}, "nodes.remove", {{"node", node.id.toStdString()}}, say("Removed " + node.name + '.'),
               std::move(reply));
}

void fetch_node_tasks(Session& session, const QString& node, Callback<std::vector<NodeTask>> reply) {
  session.call({}, "nodes.tasks", {{"node", node.toStdString()}}, read_node_tasks, std::move(reply));
}

}  // namespace blomers::gui
