// blomers report: a node's present state, statistics, history, events or past processes.
#include <fmt/core.h>

#include <optional>

#include "cli/client/agent_connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/readers.hpp"
#include "cli/output/report_csv.hpp"
#include "cli/output/report_tables.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "reports/formats/event_json.hpp"
#include "reports/formats/result_xml.hpp"
#include "reports/top_events.hpp"

namespace blomers::cli {
namespace {

/// A table that fits a screen or two.
constexpr int points_for_people = 61;

struct ReportOptions {
  std::string node;
  std::string agent;
  std::vector<std::string> history;
  bool statistics = false;
  bool series = false;
  bool events = false;
  bool top = false;
  std::optional<double> at;
  bool xml = false;
  bool csv = false;
  Json resources = Json::object();  ///< these two are params
  Json range = Json::object();
};

/// The latest moment at which the local clock showed `time`, such as "03:15".
Timestamp last_time_of_day(const std::string& time) {
  const Timestamp now = system_clock().utc();
  const auto on_day_of = [&](Timestamp day) {
    return parse_timestamp(format_local_time(day).substr(0, 11) + (time[1] == ':' ? "0" : "") + time);
  };
  return on_day_of(now) <= now ? on_day_of(now) : on_day_of(now - std::chrono::days{1});
}

/// A date, a time of day, or a length of time ago, which the agent counts from its own clock.
double read_moment(const std::string& text) {
  if (equals_ignoring_case(text, "now")) return -0.001;
  if (text.size() > 4 && text[4] == '-') return unix_seconds(parse_timestamp(text));
  if (text.find(':') == 1 || text.find(':') == 2) return unix_seconds(last_time_of_day(text));
  return -std::max(parse_duration(std::string_view(text).substr(text.starts_with('-') ? 1 : 0)).count(),
                   0.001);
}

void check_together(const Session& session, const ReportOptions& options) {
  const int kinds = int{!options.history.empty()} + int{options.statistics} + int{options.series} +
                    int{options.events} + int{options.top} + int{options.at.has_value()};
  if (kinds > 1)
    throw InputError("choose one of --history, --statistics, --series, --events, --top and --at");
  if (int{options.xml} + int{options.csv} + int{session.json()} > 1)
    throw InputError("choose one of --json, --xml and --csv");
  if (!options.range.empty() && options.history.empty() &&
      ((!options.events && !options.top) || options.range.contains("resolution"))) {
    throw InputError("--from, --to and --resolution go with --history SERIES, such as --history cpu.used");
  }
  if (!options.resources.empty() && kinds > 0 && !options.statistics) {
    throw InputError("--resources applies only to the present state or to --statistics");
  }
  if (options.node.empty() && options.agent.empty() && session.has_scheduler()) {
    throw InputError("name a node (see \"blomers nodes\"), or an agent with --agent");
  }
}

Json fetch_history(AgentConnection& connection, const ReportOptions& options, bool for_people) {
  Json params = options.range;
  params["series"] = options.history;
  if (for_people) params["points"] = points_for_people;
  Json result = connection.call("history", params);
  for (const Json& curve : member(result, "series")) {
    if (curve.contains("unit")) continue;
    const Json known = connection.call("series.list", Json::object());
    std::vector<std::string_view> names;
    for (const Json& entry : member(known, "series"))
      names.emplace_back(entry.at("name").get_ref<const std::string&>());
    const auto name = required_member<std::string>(curve, "name");
    throw InputError(fmt::format("the history has no series {} (--series lists them){}", in_quotes(name),
                                 did_you_mean(name, names)));
  }
  return result;
}

Json fetch_tops(AgentConnection& connection, Json range) {
  range["kind"] = "top";
  try {
    return connection.call("events", range);
  } catch (const InputError& error) {
    if (std::string_view(error.what()).find(R"("kind")") == std::string_view::npos) throw;
    throw Error("this node's agent is too old to record processes; upgrade it");
  }
}

Json fetch_top_at(AgentConnection& connection, double moment) {
  // A rise in use is seen first, and its processes a few seconds later.
  constexpr Seconds delay{7};
  const Timestamp time = moment < 0 ? system_clock().utc() + Seconds{moment} : from_unix_seconds(moment);
  const std::vector<reports::Event> events = reports::read_events(
      fetch_tops(connection, {{"from", std::max(unix_seconds(time - reports::top_lookback), 0.0)},
                              {"to", unix_seconds(time + reports::top_lookahead)}}));
  const reports::Event* event = reports::busiest_between(events, time, time);
  const reports::Event* soon = reports::busiest_between(events, time, time + delay);
  if (event == nullptr || soon->value > 2 * event->value) event = soon;
  if (event == nullptr)
    throw Error(fmt::format("no processes were recorded for {}; --top lists the times that were",
                            format_local_time(time)));
  return parse_json(reports::event_text(*event));
}

ExitStatus show_report(Session& session, const ReportOptions& options) {
  check_together(session, options);
  const bool own_machine = options.node.empty() && options.agent.empty();
  AgentConnection connection(session, own_machine ? "127.0.0.1" : options.agent, options.node);
  const auto print = [&](const Json& result, std::string_view root, std::string (*describe)(const Json&)) {
    if (options.csv) return fmt::print("{}", report_csv(root, result));
    if (!session.print_if_json(result))
      fmt::print("{}", options.xml ? reports::result_to_xml(root, result) : describe(result));
  };
  if (!options.history.empty()) {
    print(fetch_history(connection, options, !options.xml && !options.csv && !session.json()), "history",
          describe_history);
  } else if (options.series) {
    print(connection.call("series.list", Json::object()), "catalogue", describe_series);
  } else if (options.events) {
    print(connection.call("events", options.range), "events", describe_events);
  } else if (options.top) {
    Json range = options.range;
    if (range.empty()) range["from"] = -Seconds{std::chrono::days{1}}.count();
    print(fetch_tops(connection, range), "events", describe_tops);
  } else if (options.at) {
    print(fetch_top_at(connection, *options.at), "event", describe_top);
  } else if (options.statistics && options.xml) {
    Json params = options.resources;
    params["format"] = "xml";
    fmt::print("{}", reports::join_statistics(connection.call("statistics", params)));
  } else if (options.statistics) {
    print(connection.call("statistics", options.resources), "reports", describe_statistics);
  } else {
    print(connection.call("snapshot", options.resources), "snapshot", describe_snapshot);
  }
  return ExitStatus::done;
}

}  // namespace

void add_report(Session& session) {
  const auto options = std::make_shared<ReportOptions>();
  const auto read_names = [](const std::string& text) { return split(text, ", "); };
  const auto read_seconds = [](const std::string& text) { return parse_duration(text).count(); };
  session.command("report", "Show a node's present state or its history")
      .argument("NODE", options->node, "A node's name or ID; default: the agent's own node",
                Command::Need::optional)
      .option("--agent", "HOST:PORT", options->agent,
              "Ask this agent (an address or a socket) instead of the scheduler")
      .option("--resources", "LIST", member_into(options->resources, "resources", read_names),
              "Only these resources, such as cpu,memory")
      .flag("--statistics", options->statistics, "The latest statistical reports")
      .option("--history", "SERIES", options->history,
              "The history of a series, such as cpu.used; may be repeated")
      .flag("--series", options->series, "List the series that have a history")
      .flag("--events", options->events,
            "List events: reboots, out-of-memory kills, and items that came, went or crossed a threshold")
      .flag("--top", options->top,
            "List the top processes each time that they changed; default: in the last day")
      .option(
          "--at", "TIME", [options](const std::string& text) { options->at = read_moment(text); },
          "The top processes and users at a date and time, a time of day (03:15), or how long ago (1h)")
      .option("--from", "TIME", member_into(options->range, "from", read_moment),
              "The start: a date and time, or how long ago (1h)")
      .option("--to", "TIME", member_into(options->range, "to", read_moment),
              "The end: a date and time, or how long ago (now)")
      .option("--resolution", "TIME", member_into(options->range, "resolution", read_seconds),
              "The length of each period of the history")
      .flag("--xml", options->xml, "Print XML")
      .flag("--csv", options->csv, "Print CSV, with times in UTC, sizes in bytes and shares from 0 to 1")
      .example("blomers report n1")
      .example("blomers report n1 --history cpu.used --from 7d --resolution 6h")
      .example("blomers report n1 --at 03:15")
      .example("blomers report --agent 127.0.0.1:7470 --statistics --xml")
      .action([&session, options] { return show_report(session, *options); });
}

}  // namespace blomers::cli
