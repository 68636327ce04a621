#include "scheduler/execution/methods/agent_methods.hpp"

#include "core/json.hpp"
#include "protocol/orders/json.hpp"

namespace blomers::service {
namespace {

constexpr Seconds revocation_timeout{5};

Json name_json(const AttemptName& name) {
  return {{"user", name.user}, {"attempt", name.stem}};
}

void send_revocations(const std::weak_ptr<wire::Connection>& to,
                      const std::vector<NodeAgent::Revocation>& revocations,
                      const NodeAgent::OnRevoked& answered) {
  const std::shared_ptr<wire::Connection> connection = to.lock();
  if (!connection) return answered({}, "");
  Json tasks = Json::array();
  for (const auto& [attempt, epoch] : revocations) tasks.emplace_back(name_json(attempt))["epoch"] = epoch;
  const auto on_answer = [answered](Json& result, const std::optional<wire::RpcError>& error) {
    const Json& epoch = member(result, "epoch");
    if (error || !epoch.is_string()) return answered({}, "");
    answered(string_list_member(result, "revoked"), epoch.get<std::string>());
  };
  connection->call("tasks.revoke", {{"tasks", std::move(tasks)}}, on_answer, revocation_timeout);
}

void send_stop(const std::weak_ptr<wire::Connection>& to, const AttemptName& attempt) {
  if (const auto connection = to.lock()) connection->notify("tasks.stop", name_json(attempt));
}

/// A report is a user's own text, so a bad one must not fail the others.
std::optional<orders::TaskReport> report_in(const Json& task) {
  try {
    if (task.contains("report")) return orders::task_report_from_json(task.at("report"));
  } catch (const InputError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

Presence presence_in(const Json& task) {
  const Json& state = member(task, "state");
  if (state == "running") return Presence::running;
  return state == "ended" || state == "vanished" ? Presence::gone : Presence::unsupervised;
}

void answer_changes(TaskExecution& execution, const std::string& address, const wire::Call& call) {
  std::vector<AgentReport> reports;
  for (const Json& task : member(call.params(), "tasks")) {
    reports.push_back(
        {{required_member<std::string>(task, "user"), required_member<std::string>(task, "attempt")},
         presence_in(task),
         report_in(task)});
  }
  execution.report_from_agent(address, reports, [call](const std::vector<AttemptName>& closed) {
    Json names = Json::array();
    for (const AttemptName& name : closed) names.push_back(name_json(name));
    call.reply({{"closed", std::move(names)}});
  });
}

void watch(TaskExecution& execution, OwnerLinks& owners, const std::string& address,
           wire::Connection& connection, const std::string& key) {
  const auto on_answer = [&execution, &owners, address, &connection](
                             Json& result, const std::optional<wire::RpcError>& error) {
    if (error) return;  // a released agent keeps no record
    const std::weak_ptr<wire::Connection> weak = connection.weak_from_this();
    execution.agents().attach(
        address,
        {required_member<std::string>(result, "socket"), required_member<std::string>(result, "epoch"),
         std::bind_front(send_revocations, weak), std::bind_front(send_stop, weak)});
    owners.attach(address, connection);
    connection.on_close(
        [&execution, address](const std::string& /*cause*/) { execution.agents().detach(address); });
  };
  connection.call("tasks.watch", {{"key", key}}, on_answer, std::chrono::days{1});
}

}  // namespace

void watch_agents_tasks(nodes::AgentLinks& links, TaskExecution& execution, OwnerLinks& owners,
                        std::function<std::string(const std::string&)> key_for) {
  links.add_method("tasks.changed", std::bind_front(answer_changes, std::ref(execution)));
  links.on_agent_up([&execution, &owners, key_for = std::move(key_for)](const std::string& address,
                                                                        wire::Connection& connection) {
    watch(execution, owners, address, connection, key_for(address));
  });
}

}  // namespace blomers::service
