// blomers alerts rules, metrics, add, edit, enable, disable and remove: the rules of a running scheduler.
#include <fmt/core.h>

#include <functional>

#include "cli/commands/commands.hpp"
#include "cli/options/readers.hpp"
#include "cli/output/table.hpp"
#include "core/json.hpp"
#include "core/text.hpp"

namespace blomers::cli {
namespace {

std::string rule_table(const Json& rules) {
  Table table({"RULE", "STATE", "FROM", "SEVERITY", "CONDITION"});
  for (const Json& rule : rules) {
    table.add({rule.value("name", ""), rule.value("enabled", true) ? "enabled" : "disabled",
               rule.value("origin", ""), rule.value("severity", "-"), rule.value("description", "")});
  }
  return table.to_string();
}

std::string metric_table(const Json& metrics) {
  Table table({"METRIC", "UNIT", "ITEMS", "WHAT"});
  for (const Json& metric : metrics) {
    table.add({metric.value("name", ""), metric.value("unit", ""),
               metric.value("has_items", false) ? "yes" : "no", metric.value("help", "")});
  }
  return table.to_string();
}

ExitStatus list_rule_part(Session& session, const char* part, std::string (*format)(const Json&)) {
  const Json listed = member(session.scheduler().call("alerts.rules"), part);
  if (!session.print_if_json({{part, listed}})) fmt::print("{}", format(listed));
  return ExitStatus::done;
}

ExitStatus set_rule(Session& session, const Json& params) {
  const Json rule = session.scheduler().call("alerts.set_rule", params);
  if (session.print_if_json(rule)) return ExitStatus::done;
  fmt::print("{}", rule_table(Json::array({rule})));
  if (const auto series = optional_member<std::size_t>(rule, "series"); series && rule.value("enabled", true))
    fmt::print("\n{}\n", *series > 0 ? fmt::format("It watches {} series.", *series)
                                     : "No node has a series that it matches now.");
  return ExitStatus::done;
}

ExitStatus remove_rule(Session& session, const std::string& name) {
  const Json result = session.scheduler().call("alerts.remove_rule", {{"name", name}});
  if (session.print_if_json(result)) return ExitStatus::done;
  if (result.contains("rule")) {
    fmt::print("The changes to the rule are undone.\n\n{}", rule_table(Json::array({result.at("rule")})));
  } else {
    fmt::print("The rule {} is removed.\n", in_quotes(name));
  }
  return ExitStatus::done;
}

void declare_threshold(Session& session, const Command& command, bool create) {
  const auto name = std::make_shared<std::string>();
  const auto params = std::make_shared<Json>(Json{{"create", create}});
  const auto text = [&params](const char* key) { return member_into(*params, key, std::identity{}); };
  command.argument("NAME", *name, "The rule's name")
      .option("--metric", "NAME", text("metric"), "One of those that \"blomers alerts metrics\" lists")
      .option("--above", "LEVEL", text("above"), "The limit, such as 90%, 20GiB or 8")
      .option("--below", "LEVEL", text("below"), "The limit, if low values are the bad ones")
      .option("--clear", "LEVEL", text("clear"), "The level at which the alert ends (5% from the limit)")
      .option("--for", "TIME", text("for"), "How long the condition must last, and be gone (2m)")
      .option("--severity", "NAME", text("severity"), "warning (the default) or critical")
      .option("--nodes", "PATTERNS", text("nodes"), "Only these nodes, such as 'render*,store1'")
      .option("--items", "PATTERNS", text("items"), "Only these file systems, ports, sensors or the like")
      .option("--except", "PATTERNS", text("except"), "Not these items")
      .action([name, params, &session] {
        (*params)["name"] = *name;
        return set_rule(session, *params);
      });
}

}  // namespace

void add_alert_rules(Session& session, const Command& alerts) {
  session.command(alerts, "rules", "List the rules").example("blomers alerts rules").action([&session] {
    return list_rule_part(session, "rules", rule_table);
  });
  session.command(alerts, "metrics", "List the metrics that a rule can watch")
      .example("blomers alerts metrics")
      .action([&session] { return list_rule_part(session, "metrics", metric_table); });

  declare_threshold(
      session,
      session.command(alerts, "add", "Add a rule that compares a metric with a limit")
          .example("blomers alerts add swapping --metric memory.swap_used --above 50% --for 10m")
          .example("blomers alerts add uplink --metric network.up --below 1 --items 'Te1/*'"),
      true);
  declare_threshold(session,
                    session.command(alerts, "edit", "Change some values of such a rule; '' unsets one")
                        .example("blomers alerts edit disk-full --above 90% --except '/scratch*'"),
                    false);

  const auto name = std::make_shared<std::string>();
  for (const bool enabled : {true, false}) {
    const std::string verb = enabled ? "enable" : "disable";
    session.command(alerts, verb, enabled ? "Turn a rule on" : "Turn a rule off, and close its alerts")
        .argument("NAME", *name, "The rule's name")
        .example(fmt::format("blomers alerts {} anomaly", verb))
        .action([name, enabled, &session] {
          return set_rule(session, {{"name", *name}, {"create", false}, {"enabled", enabled}});
        });
  }
  session.command(alerts, "remove", "Remove a rule that was added, or undo the changes to another")
      .argument("NAME", *name, "The rule's name")
      .example("blomers alerts remove swapping")
      .action([name, &session] { return remove_rule(session, *name); });
}

}  // namespace blomers::cli
