// blomers forecast: the coming use of a node, or the coming values of a series in a CSV file.
#include <fmt/core.h>

#include <filesystem>

#include "cli/client/agent_connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/readers.hpp"
#include "cli/output/table.hpp"
#include "core/file.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "reports/forecast/csv.hpp"

namespace blomers::cli {
namespace {

struct ForecastOptions {
  std::string subject;
  std::string agent;
  std::string column;
  std::vector<std::string> series;
  Seconds horizon{3600};
  int steps = 1;
};

bool names_a_series_file(const ForecastOptions& options) {
  std::error_code unreadable;
  const std::filesystem::path path = options.subject;
  return options.agent.empty() &&
         (path == "-" || path.has_parent_path() || to_lower(options.subject).ends_with(".csv") ||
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

Json forecast_file(const ForecastOptions& options) {
  if (!options.series.empty())
    throw InputError("--series is for a node; a file's column is chosen with --column");
  const std::vector<forecast::Sample> samples = forecast::read_samples(
      read_text_file(options.subject, forecast::max_csv_size), options.subject, options.column);
  const Timestamp end = samples.back().time;
  const forecast::Forecaster whole = forecast::forecaster_of(samples, options.horizon);
  Json result = band_json(whole.over(end, end + options.horizon).value());
  result["samples"] = samples.size();
  result["known"] = whole.known().count();
  if (options.steps == 1) return result;
  const Seconds period = options.horizon / options.steps;
  for (const forecast::Forecast& point :
       forecast::forecaster_of(samples, period).profile(end, period, options.steps))
    result["points"].push_back(band_json(point));
  return result;
}

Json forecast_node(Session& session, const ForecastOptions& options) {
  if (!options.column.empty())
    throw InputError("--column is for a file; a node's series are chosen with --series");
  const bool own_machine = options.subject.empty() && options.agent.empty();
  if (own_machine && session.has_scheduler())
    throw InputError("name a CSV file, a node (see \"blomers nodes\"), or an agent with --agent");
  AgentConnection connection(session, own_machine ? "127.0.0.1" : options.agent, options.subject);
  Json result = connection.call(
      "forecast",
      {{"series", options.series}, {"horizon", options.horizon.count()}, {"steps", options.steps}});
  if (member(result, "series").empty())
    throw Error("the node has no history yet; try again in a few seconds");
  for (const Json& series : member(result, "series")) {
    if (series.contains("mean") || options.series.empty()) continue;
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
  return fmt::format("This is based on only {} of history, so LOW and HIGH may be too close together.",
                     format_duration(Seconds{std::ceil(known)}));
}

ExitStatus show_forecast(Session& session, const ForecastOptions& options) {
  const bool from_file = names_a_series_file(options);
  const Json result = from_file ? forecast_file(options) : forecast_node(session, options);
  if (session.print_if_json(result)) return ExitStatus::done;
  Table table({"SERIES", "FROM", "TO", ">MEAN", ">LOW", ">HIGH"});
  if (from_file)
    add_forecast_rows(table, options.column.empty() ? "value" : options.column, result, options.steps > 1);
  for (const Json& series : member(result, "series"))
    add_forecast_rows(table, required_member<std::string>(series, "name"), series, options.steps > 1);
  fmt::print("{}{}\n", table.to_string(), remark_on_forecast(result, options.horizon));
  return ExitStatus::done;
}

}  // namespace

void add_forecast(Session& session) {
  const auto options = std::make_shared<ForecastOptions>();
  const auto read_horizon = [options](const std::string& text) {
    options->horizon = parse_duration(text);
    if (options->horizon < Seconds{1} || options->horizon > std::chrono::days{30})
      throw InputError("it must be from 1s to 30d");
  };
  session.command("forecast", "Forecast a node's use, or a series in a CSV file")
      .argument("NODE|FILE", options->subject,
                "A node's name or ID, or a file of \"timestamp,value\"; - is standard input",
                Command::Need::optional)
      .option("--horizon", "TIME", read_horizon, "The coming period whose mean is forecast (1h)")
      .option("--steps", "N", number_into(options->steps, 1, 500),
              "Also forecast each of this many equal parts of the horizon")
      .option("--series", "NAME", options->series, "A node's series, such as cpu.used; may be repeated")
      .option("--agent", "HOST:PORT", options->agent,
              "Ask this agent (an address or a socket) instead of the scheduler")
      .option("--column", "NAME", options->column, "The file's column of values, if it has several")
      .example("blomers forecast n1")
      .example("blomers forecast n1 --series cpu.used --horizon 24h --steps 24")
      .example("blomers forecast load.csv --horizon 1h --json")
      .action([&session, options] { return show_forecast(session, *options); });
}

}  // namespace blomers::cli
