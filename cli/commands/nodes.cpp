// blomers nodes: what each node has free; and adding, draining and removing nodes.
#include <fmt/core.h>

#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/output/node_tables.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/formats/times.hpp"

namespace blomers::cli {
namespace {

constexpr std::string_view devices_advice = "add it with \"blomers devices add\"";

void refuse_snmp_address(const std::string& address) {
  constexpr int snmp_port = 161;
  const std::string lower = to_lower(address);
  if (lower.starts_with("udp:") || lower.starts_with("udp6:") || lower.starts_with("snmp:") ||
      wire::Endpoint::parse(address, wire::agent_port).port == snmp_port) {
    throw InputError(fmt::format("{} is the address of an SNMP device, not of an agent; {}",
                                 in_quotes(address), devices_advice));
  }
}

/// An agent may be added before it runs, so this is only a note.
void note_if_unreachable(Session& session, const wire::Endpoint& agent) {
  constexpr int most_looks = 10;
  for (int look = 0; look < most_looks; ++look) {
    const Json listing = session.scheduler().call("nodes.list");
    const Json& listed = member(listing, "nodes");
    const auto absent = std::find_if(listed.begin(), listed.end(), [&](const Json& node) {
      return member(node, "name") == agent.to_string() && member(node, "status") == "unreachable";
    });
    if (absent == listed.end()) return;
    if (member(*absent, "error") != "connecting") break;
    session.scheduler().wait_until([] { return false; }, Seconds{0.1});
  }
  fmt::print(stderr,
             "No agent answers at {} yet. If that is an SNMP device, remove it with \"blomers nodes "
             "remove\", and {}.\n",
             agent.to_string(), devices_advice);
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
        if (by_address) std::ranges::for_each(*targets, refuse_snmp_address);
        for (const std::string& target : *targets) {
          const wire::Endpoint agent =
              by_address ? wire::Endpoint::parse(target, wire::agent_port) : wire::Endpoint{};
          const std::string named = agent.is_unix() ? std::filesystem::absolute(agent.path).string() : target;
          session.scheduler().call("nodes." + verb, {{by_address ? "agent" : "node", named}});
          if (!session.json()) fmt::print("{} {}\n", done, printable(target));
          if (by_address && !agent.is_unix()) note_if_unreachable(session, agent);
        }
        session.print_if_json({{done, *targets}});
        return ExitStatus::done;
      });
}

void add_drain(Session& session, const Command& nodes) {
  struct Options {
    std::vector<std::string> nodes;
    std::string from;
    std::string until;
    std::optional<Seconds> length;
    std::string reason;
  };
  const auto options = std::make_shared<Options>();
  session.command(nodes, "drain", "Give a node no new work, now or for a time that plans work around")
      .argument("NODE", options->nodes, "A name or an ID")
      .option("--from,--start", "TIME", options->from,
              "When it begins: 02:00, +2h or 2027-01-31T18:00; by default now")
      .option("--until,--end", "TIME", options->until, "When it ends; by default when the node is resumed")
      .option(
          "--for", "DURATION", [options](const std::string& text) { options->length = parse_duration(text); },
          "How long it lasts, instead of --until")
      .option("--reason", "TEXT", options->reason, "Why, for \"nodes\" and \"explain\" to show")
      .example("blomers nodes drain n1 n2")
      .example("blomers nodes drain n1 --from 22:00 --for 2h --reason 'new disks'")
      .action([options, &session] {
        if (options->length && !options->until.empty()) throw InputError("give --until or --for, not both");
        const Timestamp now = system_clock().utc();
        const Timestamp from =
            options->from.empty() ? now : formats::parse_time_or_time_of_day(options->from, now);
        std::optional<Timestamp> until;
        if (options->length) until = from + *options->length;
        // A time of day is the first after the start, but "+2h" counts from now, as in a job file.
        if (!options->until.empty())
          until = formats::parse_time_or_time_of_day(
              options->until, options->until.find(':') != std::string::npos ? from : now);
        Json params = Json::object();
        std::string span;
        if (!options->from.empty()) {
          params["from"] = unix_seconds(from);
          span = " from " + format_local_time(from);
        }
        if (until) {
          params["until"] = unix_seconds(*until);
          span += " until " + format_local_time(*until);
        }
        if (!options->reason.empty()) params["reason"] = options->reason;
        for (const std::string& node : options->nodes) {
          params["node"] = node;
          session.scheduler().call("nodes.drain", params);
          if (!session.json()) fmt::print("drained {}{}\n", printable(node), span);
        }
        session.print_if_json({{"drained", options->nodes}});
        return ExitStatus::done;
      });
}

}  // namespace

void add_nodes(Session& session) {
  struct Filter {
    std::string site;
    std::string software;
    bool gpus = false;
  };
  const auto filter = std::make_shared<Filter>();
  const Command nodes = session.command("nodes", "List the nodes and what they have free");
  nodes.option("--site,--location", "NAME", filter->site, "Only the nodes at this location")
      .option("--software", "PACKAGE", filter->software,
              "Only the nodes with this package; a range of versions may follow")
      .flag("--gpus", filter->gpus, "List each GPU instead")
      .example("blomers nodes --software 'blender >=3.4'")
      .action([filter, &session] {
        const Json result =
            session.scheduler().call("nodes.list", {{"site", filter->site}, {"software", filter->software}});
        if (session.print_if_json(result)) return ExitStatus::done;
        const std::string table = (filter->gpus ? gpu_table : node_table)(member(result, "nodes"));
        const bool filtered = !filter->site.empty() || !filter->software.empty();
        const char* none = filtered
                               ? "No node matches.\n"
                               : "No nodes yet. Add one with \"blomers invite\" or \"blomers nodes add\".\n";
        if (filter->gpus) none = "No GPU is measured or declared.\n";
        fmt::print("{}", table.empty() ? none : table);
        return ExitStatus::done;
      });
  add_node_change(session, nodes, "add", "added",
                  "Add an agent on this machine; for another machine, use \"blomers invite\"");
  add_drain(session, nodes);
  add_node_change(session, nodes, "resume", "resumed",
                  "Give a drained node work again, and cancel its coming drains");
  add_node_change(session, nodes, "remove", "removed", "Take a node out of the pool");
  add_node_change(session, nodes, "revoke", "revoked",
                  "Remove a node, and revoke its certificate permanently");
}

}  // namespace blomers::cli
