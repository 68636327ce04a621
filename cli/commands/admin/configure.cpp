// blomers configure: shows or changes the settings of running agents.
#include <fmt/core.h>

#include <list>

#include "cli/client/agent_connection.hpp"
#include "cli/commands/admin/commands.hpp"
#include "cli/output/table.hpp"
#include "core/file.hpp"
#include "core/json.hpp"
#include "core/settings/file.hpp"
#include "core/text.hpp"

namespace blomers::cli {
namespace {

struct ConfigureOptions {
  std::vector<std::string> assignments;
  std::vector<std::string> resets;
  std::vector<std::string> nodes;
  std::vector<std::string> agents;
  std::string site;
  bool all = false;
};

std::list<AgentConnection> agents_to_configure(Session& session, const ConfigureOptions& options) {
  std::list<AgentConnection> connections;
  for (const std::string& agent : options.agents) connections.emplace_back(session, agent, "");
  for (const std::string& node : options.nodes) connections.emplace_back(session, "", node);
  if (options.all || !options.site.empty()) {
    const Json params = options.site.empty() ? Json::object() : Json{{"site", options.site}};
    const Json listed = session.scheduler().call("nodes.list", params);
    if (member(listed, "nodes").empty()) throw InputError("the scheduler knows no such nodes");
    for (const Json& node : listed["nodes"])
      connections.emplace_back(session, "", required_member<std::string>(node, "name"));
  }
  if (connections.empty()) {
    if (session.has_scheduler()) throw InputError("say which nodes: --node, --location, --all or --agent");
    connections.emplace_back(session, default_state_folder("agent") / wire::control_socket_name, "");
  }
  return connections;
}

Json wanted_changes(const ConfigureOptions& options) {
  Json changes = Json::object();
  for (const std::string& key : options.resets) changes[settings::normal_key(key)] = nullptr;
  for (const std::string& text : options.assignments) {
    const settings::Setting setting = settings::parse_assignment(text);
    changes[setting.key] = setting.value;
  }
  return changes;
}

std::string describe_settings(const Json& result) {
  const std::vector<std::string> changed = string_list_member(result, "changed");
  Table table({"SETTING", "VALUE", "CHANGED", "MEANING"});
  for (const auto& [key, value] : member(result, "settings").items()) {
    table.add({key, value.get<std::string>(), std::ranges::count(changed, key) > 0 ? "yes" : "",
               optional_member<std::string>(member(result, "help"), key).value_or("")});
  }
  return table.to_string();
}

/// A node that cannot be reached does not keep the others from being changed.
ExitStatus configure_nodes(Session& session, const ConfigureOptions& options) {
  const Json changes = wanted_changes(options);
  Json outcomes = Json::array();
  ExitStatus status = ExitStatus::done;
  for (AgentConnection& connection : agents_to_configure(session, options)) {
    const std::string name = printable(connection.name());
    Json outcome;
    try {
      outcome = changes.empty() ? connection.call("settings.get", Json::object())
                                : connection.call("settings.set", {{"settings", changes}});
      if (!session.json())
        fmt::print("{}:{}", name, changes.empty() ? '\n' + describe_settings(outcome) : " changed\n");
      outcome.erase("help");
    } catch (const Error& error) {
      fmt::print(stderr, "blomers: {}: {}\n", name, printable(error.what()));
      outcome["error"] = error.what();
      status = std::max(status, dynamic_cast<const InputError*>(&error) != nullptr ? ExitStatus::bad_input
                                                                                   : ExitStatus::failed);
    }
    outcome["name"] = connection.name();
    outcomes.push_back(std::move(outcome));
  }
  session.print_if_json({{"nodes", outcomes}});
  return status;
}

}  // namespace

void add_configure(Session& session) {
  const auto options = std::make_shared<ConfigureOptions>();
  session.command("configure", "Show or change the settings of running agents")
      .argument("KEY=VALUE", options->assignments, "What to change; with none, the settings are shown",
                Command::Need::optional)
      .option("--reset", "KEY", options->resets, "Undo an earlier change; may be repeated")
      .option("--node", "NODE", options->nodes, "A node of the pool; may be repeated")
      .option("--site,--location", "NAME", options->site, "Every node at this location")
      .flag("--all", options->all, "Every node of the pool")
      .option("--agent", "SOCKET", options->agents,
              "An agent's control.sock, with no scheduler; may be repeated")
      .example("blomers configure --node n1 cpu.interval=1s software.enabled=false")
      .example("blomers configure --all storage.threshold=90% --reset polling.interval")
      .action([&session, options] { return configure_nodes(session, *options); });
}

}  // namespace blomers::cli
