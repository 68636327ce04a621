// blomers usage: who used what, and how much of what they asked for.
#include <fmt/core.h>

#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/output/usage_table.hpp"
#include "core/clock.hpp"
#include "core/json.hpp"
#include "core/text.hpp"

namespace blomers::cli {
namespace {

struct UsageOptions {
  Json params = Json::object();
  std::string by = "user";
  bool csv = false;
};

/// A date or a time, or how long ago.
double moment_of(const std::string& text) {
  const bool is_date = text.find('-', 1) != std::string::npos;
  return unix_seconds(is_date ? parse_timestamp(text)
                              : system_clock().utc() -
                                    parse_duration(text.substr(text.starts_with('-') ? 1 : 0)));
}

ExitStatus show_usage(Session& session, UsageOptions options) {
  if (options.csv && session.json()) throw InputError("give either --csv or --json");
  std::vector<std::string> keys;
  options.params["by"] = Json::array();
  const std::string by = to_lower(options.by);
  for (const std::string_view name : split(by, ", ")) {
    options.params["by"].push_back(name);
    const std::string key(name == "user" || name == "node" ? name : "period");
    if (std::ranges::count(keys, key) == 0) keys.push_back(key);
  }
  const Json report = session.scheduler().call("usage.get", options.params, Seconds{60});
  if (!session.print_if_json(report))
    fmt::print("{}", options.csv ? usage_csv(report, keys) : usage_table(report, keys));
  return ExitStatus::done;
}

}  // namespace

void add_usage(Session& session) {
  using Text = const std::string&;
  const auto options = std::make_shared<UsageOptions>();
  session.command("usage", "Say who used what, and how much of what they asked for")
      .option("--by", "LIST", options->by,
              "What to tell apart: user, node, and one of hour, day, week, month and year (user)")
      .option(
          "--since", "TIME", [options](Text text) { options->params["since"] = moment_of(text); },
          "A date, or how long ago, such as 2027-01-01 or 7d (30 days before the end)")
      .option(
          "--until", "TIME", [options](Text text) { options->params["until"] = moment_of(text); },
          "The end of the period; a date means its start (now)")
      .option(
          "--user", "NAME", [options](Text text) { options->params["user"] = text; },
          "Only this user's; all but administrators see only their own")
      .option(
          "--node", "NAME", [options](Text text) { options->params["node"] = text; }, "Only on this node")
      .flag("--csv", options->csv, "Print CSV, in seconds, bytes and joules")
      .example("blomers usage")
      .example("blomers usage --by month,user --since 2027-01-01 --csv")
      .action([options, &session] { return show_usage(session, *options); });
}

}  // namespace blomers::cli
