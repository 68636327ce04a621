// blomers nodes: what each node has free; and adding, draining and removing nodes.
#include <fmt/core.h>

#include "cli/commands/commands.hpp"
#include "cli/output/table.hpp"
#include "core/json.hpp"
#include "core/text.hpp"

namespace blomers::cli {
namespace {

std::string free_of_total(const Json& space) {
  const auto available = optional_member<std::int64_t>(space, "available_bytes");
  const auto total = optional_member<std::int64_t>(space, "total_bytes");
  return available && total ? fmt::format("{} / {}", format_bytes({*available}), format_bytes({*total}))
                            : "-";
}

std::vector<std::string> node_row(const Json& node) {
  const auto count = optional_member<int>(member(node, "cpu"), "count");
  const auto used = optional_member<double>(member(node, "cpu"), "used");
  const auto offered = optional_member<int>(member(node, "offered"), "cores");
  const auto speed = optional_member<double>(member(node, "offered"), "speed");
  const std::string status = node.value("status", "");
  const bool monitored = member(node, "role") == "monitor";
  return {node.value("name", ""),
          node.value("site", ""),
          status == "stale"             ? "down"
          : monitored && status == "ok" ? "monitored"
                                        : status,
          count && !monitored ? fmt::format("{} / {}", offered.value_or(0), *count) : "-",
          used ? fmt::format("{:.0f}%", *used * 100) : "-",
          speed ? fmt::format("{:.3g}", *speed) : "-",
          free_of_total(member(node, "memory")),
          free_of_total(member(node, "storage")),
          node.value("error", "")};
}

void add_node_change(Session& session, const Command& nodes, const std::string& verb, const std::string& done,
                     const std::string& summary) {
  const bool by_address = verb == "add";
  const auto targets = std::make_shared<std::vector<std::string>>();
  session.command(nodes, verb, summary)
      .argument(by_address ? "AGENT" : "NODE", *targets,
                by_address ? "HOST:PORT, or the path of its socket" : "A name or an ID")
      .example(fmt::format("blomers nodes {} {}", verb, by_address ? "127.0.0.1:7470" : "n1 n2"))
      .action([=, &session] {
        for (const std::string& target : *targets) {
          const wire::Endpoint agent =
              by_address ? wire::Endpoint::parse(target, wire::agent_port) : wire::Endpoint{};
          const std::string named = agent.is_unix() ? std::filesystem::absolute(agent.path).string() : target;
          session.scheduler().call("nodes." + verb, {{by_address ? "agent" : "node", named}});
          if (!session.json()) fmt::print("{} {}\n", done, printable(target));
        }
        session.print_if_json({{done, *targets}});
        return ExitStatus::done;
      });
}

}  // namespace

void add_nodes(Session& session) {
  struct Filter {
    std::string site;
    std::string software;
  };
  const auto filter = std::make_shared<Filter>();
  const Command nodes = session.command("nodes", "List the nodes and what they have free");
  nodes.option("--site,--location", "NAME", filter->site, "Only the nodes at this location")
      .option("--software", "PACKAGE", filter->software,
              "Only the nodes with this package; a range of versions may follow")
      .example("blomers nodes --software 'blender >=3.4'")
      .action([filter, &session] {
        const Json result =
            session.scheduler().call("nodes.list", {{"site", filter->site}, {"software", filter->software}});
        if (session.print_if_json(result)) return ExitStatus::done;
        Table table({"NODE", "LOCATION", "STATUS", ">CORES FREE", ">CPU", ">SPEED", ">MEMORY FREE",
                     ">DISK FREE", ""});
        for (const Json& node : member(result, "nodes")) table.add(node_row(node));
        const bool filtered = !filter->site.empty() || !filter->software.empty();
        const char* none = filtered
                               ? "No node matches.\n"
                               : "No nodes yet. Add one with \"blomers invite\" or \"blomers nodes add\".\n";
        fmt::print("{}", table.empty() ? none : table.to_string());
        return ExitStatus::done;
      });
  add_node_change(session, nodes, "add", "added",
                  "Add an agent on this machine; for another machine, use \"blomers invite\"");
  add_node_change(session, nodes, "drain", "drained", "Give a node no new work");
  add_node_change(session, nodes, "resume", "resumed", "Give a drained node work again");
  add_node_change(session, nodes, "remove", "removed", "Take a node out of the pool");
  add_node_change(session, nodes, "revoke", "revoked",
                  "Remove a node, and revoke its certificate permanently");
}

}  // namespace blomers::cli
