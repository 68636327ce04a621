// blomers report: a node's present state, statistics, history or events.
#include <fmt/core.h>

#include "cli/client/agent_connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output/report_tables.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "reports/formats/result_xml.hpp"

namespace blomers::cli {
namespace {

/// A table that fits a screen or two.
constexpr int points_for_people = 61;

struct ReportChoices {
  std::string node;
  std::string agent;
  std::vector<std::string> history;
  bool statistics = false;
  bool series = false;
  bool events = false;
  bool xml = false;
  Json resources = Json::object();  ///< these two are params
  Json range = Json::object();
};

/// A date, or a length of time ago, which the agent counts from its own clock.
double read_moment(const std::string& text) {
  if (equals_ignoring_case(text, "now")) return -0.001;
  if (text.size() > 4 && text[4] == '-') return unix_seconds(parse_timestamp(text));
  return -std::max(parse_duration(std::string_view(text).substr(text.starts_with('-') ? 1 : 0)).count(),
                   0.001);
}

void check_together(const Session& session, const ReportChoices& choices) {
  const int kinds =
      int{!choices.history.empty()} + int{choices.statistics} + int{choices.series} + int{choices.events};
  if (kinds > 1) throw InputError("choose one of --history, --statistics, --series and --events");
  if (choices.xml && session.json()) throw InputError("choose one of --json and --xml");
  if (!choices.range.empty() && choices.history.empty() &&
      (!choices.events || choices.range.contains("resolution"))) {
    throw InputError("--from, --to and --resolution go with --history SERIES, such as --history cpu.used");
  }
  if (!choices.resources.empty() && kinds > 0 && !choices.statistics) {
    throw InputError("--resources narrows the present state or --statistics");
  }
  if (choices.node.empty() && choices.agent.empty() && session.has_scheduler()) {
    throw InputError("name a node (see \"blomers nodes\"), or an agent with --agent");
  }
}

Json fetch_history(AgentConnection& line, const ReportChoices& choices, bool for_people) {
  Json params = choices.range;
  params["series"] = choices.history;
  if (for_people) params["points"] = points_for_people;
  Json result = line.call("history", params);
  for (const Json& curve : member(result, "series")) {
    if (curve.contains("unit")) continue;
    const Json known = line.call("series.list", Json::object());
    std::vector<std::string_view> names;
    for (const Json& entry : member(known, "series"))
      names.emplace_back(entry.at("name").get_ref<const std::string&>());
    const auto name = required_member<std::string>(curve, "name");
    throw InputError(fmt::format("the history has no series {} (--series lists them){}", in_quotes(name),
                                 did_you_mean(name, names)));
  }
  return result;
}

ExitStatus show_report(Session& session, const ReportChoices& choices) {
  check_together(session, choices);
  const bool own_machine = choices.node.empty() && choices.agent.empty();
  AgentConnection line(session, own_machine ? "127.0.0.1" : choices.agent, choices.node);
  const auto print = [&](const Json& result, std::string_view root, std::string (*describe)(const Json&)) {
    if (!session.print_if_json(result))
      fmt::print("{}", choices.xml ? reports::result_to_xml(root, result) : describe(result));
  };
  if (!choices.history.empty()) {
    print(fetch_history(line, choices, !choices.xml && !session.json()), "history", describe_history);
  } else if (choices.series) {
    print(line.call("series.list", Json::object()), "catalogue", describe_series);
  } else if (choices.events) {
    print(line.call("events", choices.range), "events", describe_events);
  } else if (choices.statistics && choices.xml) {
    Json params = choices.resources;
    params["format"] = "xml";
    fmt::print("{}", reports::join_statistics(line.call("statistics", params)));
  } else if (choices.statistics) {
    print(line.call("statistics", choices.resources), "reports", describe_statistics);
  } else {
    print(line.call("snapshot", choices.resources), "snapshot", describe_snapshot);
  }
  return ExitStatus::done;
}

}  // namespace

void add_report(Session& session) {
  const auto choices = std::make_shared<ReportChoices>();
  session.command("report", "Show a node's present state or its history")
      .argument("NODE", choices->node, "A node's name or ID; without it, the agent's own",
                Command::Need::optional)
      .option("--agent", "HOST:PORT", choices->agent, "Ask this agent, or its socket, and not the scheduler")
      .option(
          "--resources", "LIST",
          [choices](const std::string& text) { choices->resources["resources"] = split(text, ", "); },
          "Only these, such as cpu,memory")
      .flag("--statistics", choices->statistics, "The latest statistical reports")
      .option("--history", "SERIES", choices->history,
              "The history of a series, such as cpu.used; may be repeated")
      .flag("--series", choices->series, "List the series that have a history")
      .flag("--events", choices->events, "What came, went or crossed a threshold")
      .option(
          "--from", "TIME",
          [choices](const std::string& text) { choices->range["from"] = read_moment(text); },
          "A date and time, or how long ago (1h)")
      .option(
          "--to", "TIME", [choices](const std::string& text) { choices->range["to"] = read_moment(text); },
          "A date and time, or how long ago (now)")
      .option(
          "--resolution", "TIME",
          [choices](const std::string& text) { choices->range["resolution"] = parse_duration(text).count(); },
          "The length of each period of the history")
      .flag("--xml", choices->xml, "Print XML")
      .example("blomers report n1")
      .example("blomers report n1 --history cpu.used --from 7d --resolution 6h")
      .example("blomers report --agent 127.0.0.1:7470 --statistics --xml")
      .action([&session, choices] { return show_report(session, *choices); });
}

}  // namespace blomers::cli
