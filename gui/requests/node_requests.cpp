#include "gui/requests/node_requests.hpp"

#include "core/error.hpp"
#include "gui/remote/parse.hpp"
#include "gui/remote/session_call.hpp"
#include "wire/access/invitation.hpp"

namespace blomers::gui {
namespace {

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
  const tls::Kind kind = request.user.isEmpty() ? tls::Kind::node : tls::Kind::user;
  const Callback<wire::InvitedAddress> create = [&session, params, kind,
                                                 reply](const Result<wire::InvitedAddress>& found) {
    if (!found.value) return reply({.error = found.error});
    const auto complete = [kind, address = *found.value](const Json& result) {
      return Invitation{
          to_qt(wire::join_command(kind, address, required_member<std::string>(result, "invitation"))),
          required_member<double>(result, "expires"), to_qt(address.warning)};
    };
    session.call({}, "invitations.create", params, complete, reply);
  };
  const auto read_address = [chosen = request.address.toStdString()](const Json& service) {
    return wire::invited_address(service, chosen);
  };
  session.call({}, "service.info", {}, read_address, create);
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
