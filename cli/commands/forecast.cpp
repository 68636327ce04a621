// blomers forecast: the coming use of a node, or the coming values of a series in a CSV file.
#include <fmt/core.h>

#include <filesystem>

#include "cli/client/agent_connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output/table.hpp"
#include "core/file.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "reports/forecast/csv.hpp"

namespace blomers::cli {
namespace {

struct ForecastChoices {
  std::string subject;
  std::string agent;
  std::string column;
  std::vector<std::string> series;
  Seconds horizon{3600};
  int steps = 1;
};

bool names_a_series_file(const ForecastChoices& choices) {
  std::error_code unreadable;
  const std::filesystem::path path = choices.subject;
  return choices.agent.empty() &&
         (path == "-" || path.has_parent_path() || to_lower(choices.subject).ends_with(".csv") ||
          std::filesystem::is_regular_file(path, unreadable));
}

Json band_json(const forecast::Forecast& made) {
  const auto rounded = [](double value) {
    return parse_number<double>(fmt::format("{:.7g}", value)).value_or(value);
  };
  return {{"from", unix_seconds(made.from)},
          {"to", unix_seconds(made.to)},
          {"mean", rounded(made.mean)},
          {"low", rounded(made.low)},
          {"high", rounded(made.high)}};
}

Json forecast_file(const ForecastChoices& choices) {
  if (!choices.series.empty())
    throw InputError("--series is for a node; a file's column is chosen with --column");
  const std::vector<forecast::Sample> samples = forecast::read_samples(
      read_text_file(choices.subject, forecast::max_csv_size), choices.subject, choices.column);
  const Timestamp end = samples.back().time;
  const forecast::Forecaster whole = forecast::forecaster_of(samples, choices.horizon);
  Json result = band_json(whole.over(end, end + choices.horizon).value());
  result["samples"] = samples.size();
  result["known"] = whole.known().count();
  if (choices.steps == 1) return result;
  const Seconds period = choices.horizon / choices.steps;
  for (const forecast::Forecast& point :
       forecast::forecaster_of(samples, period).profile(end, period, choices.steps))
    result["points"].push_back(band_json(point));
  return result;
}

Json forecast_node(Session& session, const ForecastChoices& choices) {
  if (!choices.column.empty())
    throw InputError("--column is for a file; a node's series are chosen with --series");
  const bool own_machine = choices.subject.empty() && choices.agent.empty();
  if (own_machine && session.has_scheduler())
    throw InputError("name a CSV file, a node (see \"blomers nodes\"), or an agent with --agent");
  AgentConnection line(session, own_machine ? "127.0.0.1" : choices.agent, choices.subject);
  Json result =
      line.call("forecast",
                {{"series", choices.series}, {"horizon", choices.horizon.count()}, {"steps", choices.steps}});
  if (member(result, "series").empty())
    throw Error("the node has no history yet; try again in a few seconds");
  for (const Json& series : member(result, "series")) {
    if (series.contains("mean") || choices.series.empty()) continue;
    throw InputError(
        fmt::format("the node has no recent history of {}; \"blomers report --series\" lists its series",
                    in_quotes(required_member<std::string>(series, "name"))));
  }
  return result;
}

std::string forecast_value(const Json& band, const char* key, std::string_view unit) {
  const auto value = required_member<double>(band, key);
  if (unit == "share") return fmt::format("{:.1f}%", 100 * value);
  if (unit == "bytes") return format_bytes({std::llround(std::min(value, 9e18))});
  if (unit == "bytes_per_second") return format_rate({value});
  return std::abs(value) < 1e4 ? fmt::format("{:.4g}", value) : fmt::format("{:.0f}", value);
}

void add_forecast_rows(Table& table, const std::string& name, const Json& series, bool in_steps) {
  if (!series.contains("mean")) return;
  const std::string unit = optional_member<std::string>(series, "unit").value_or("");
  const auto add = [&](const std::string& label, const Json& band) {
    const auto time = [&](const char* key) {
      return format_local_time(from_unix_seconds(required_member<double>(band, key)));
    };
    table.add({label, time("from"), time("to"), forecast_value(band, "mean", unit),
               forecast_value(band, "low", unit), forecast_value(band, "high", unit)});
  };
  add(name, series);
  if (!in_steps) return;
  for (const Json& point : member(series, "points")) add("", point);
}

std::string remark_on_forecast(const Json& result, Seconds horizon) {
  double known = result.value("known", 0.0);
  for (const Json& series : member(result, "series")) known = std::max(known, series.value("known", 0.0));
  if (Seconds{known} >= 4 * horizon) return "Nine times in ten, a period's mean falls between LOW and HIGH.";
  return fmt::format("This rests on only {} of history, so LOW and HIGH may be too close together.",
                     format_duration(Seconds{std::ceil(known)}));
}

ExitStatus show_forecast(Session& session, const ForecastChoices& choices) {
  const bool from_file = names_a_series_file(choices);
  const Json result = from_file ? forecast_file(choices) : forecast_node(session, choices);
  if (session.print_if_json(result)) return ExitStatus::done;
  Table table({"SERIES", "FROM", "TO", ">MEAN", ">LOW", ">HIGH"});
  if (from_file)
    add_forecast_rows(table, choices.column.empty() ? "value" : choices.column, result, choices.steps > 1);
  for (const Json& series : member(result, "series"))
    add_forecast_rows(table, required_member<std::string>(series, "name"), series, choices.steps > 1);
  fmt::print("{}{}\n", table.to_string(), remark_on_forecast(result, choices.horizon));
  return ExitStatus::done;
}

}  // namespace

void add_forecast(Session& session) {
  const auto choices = std::make_shared<ForecastChoices>();
  const auto read_horizon = [choices](const std::string& text) {
    choices->horizon = parse_duration(text);
    if (choices->horizon < Seconds{1} || choices->horizon > std::chrono::days{30})
      throw InputError("it must be from 1s to 30d");
  };
  session.command("forecast", "Forecast a node's use, or a series in a CSV file")
      .argument("NODE|FILE", choices->subject,
                "A node's name or ID, or a file of \"timestamp,value\"; - is standard input",
                Command::Need::optional)
      .option("--horizon", "TIME", read_horizon, "The coming period whose mean is forecast (1h)")
      .option(
          "--steps", "N",
          [choices](const std::string& text) {
            choices->steps = static_cast<int>(parse_whole_number(text, 1, 500));
          },
          "Also forecast each of this many equal parts of the horizon")
      .option("--series", "NAME", choices->series, "A node's series, such as cpu.used; may be repeated")
      .option("--agent", "HOST:PORT", choices->agent, "Ask this agent, or its socket, and not the scheduler")
      .option("--column", "NAME", choices->column, "The file's column of values, if it has several")
      .example("blomers forecast n1")
      .example("blomers forecast n1 --series cpu.used --horizon 24h --steps 24")
      .example("blomers forecast load.csv --horizon 1h --json")
      .action([&session, choices] { return show_forecast(session, *choices); });
}

}  // namespace blomers::cli
