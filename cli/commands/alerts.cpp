// blomers alerts and blomers silence: lists the pool's alerts, and mutes them.
#include <fmt/core.h>

#include <climits>

#include "cli/commands/commands.hpp"
#include "cli/options/readers.hpp"
#include "cli/output/table.hpp"
#include "core/clock.hpp"
#include "core/json.hpp"

namespace blomers::cli {
namespace {

std::string local_time_in(const Json& object, std::string_view key) {
  return format_local_time(parse_timestamp(required_member<std::string>(object, key)));
}

std::string alert_table(const Json& alerts) {
  Table table({">ID", "STATE", "RULE", "SINCE", "WHAT"});
  for (const Json& alert : alerts) {
    const std::string state = alert.contains("ended")          ? alert.value("state", "")
                              : alert.value("silenced", false) ? "silenced"
                                                               : alert.value("severity", "");
    const std::string reason = alert.value("reason", "");
    table.add({dump_json(member(alert, "id")), state, alert.value("rule", ""), local_time_in(alert, "since"),
               alert.value("message", "") + (reason.empty() ? "" : " (" + reason + ")")});
    for (const std::string& other : string_list_member(alert, "also")) table.add({"", "", "", "", other});
  }
  return table.empty() ? "No alerts.\n" : table.to_string();
}

std::string silence_table(const Json& silences) {
  Table table({">SILENCE", "SUBJECT", "RULE", "UNTIL", "BY", "REASON"});
  for (const Json& silence : silences) {
    table.add({dump_json(member(silence, "id")), silence.value("subject", ""), silence.value("rule", ""),
               local_time_in(silence, "until"), silence.value("by", ""), silence.value("reason", "")});
  }
  return table.to_string();
}

void list_alerts(bool all, Session& session) {
  Json result = session.scheduler().call("alerts.list");
  Json& alerts = result.at("alerts");
  while (!all && !alerts.empty() && alerts.back().contains("ended")) alerts.erase(alerts.size() - 1);
  const Json& silences = member(result, "silences");
  if (!session.print_if_json(result))
    fmt::print("{}{}", alert_table(alerts), silences.empty() ? "" : "\n" + silence_table(silences));
}

void send_test_alert(Session& session) {
  const Json sent = session.scheduler().call("alerts.test");
  if (session.print_if_json(sent)) return;
  fmt::print(
      "A test alert is on its way (webhooks: {}, trap sinks: {}, e-mail: {}). The scheduler logs any "
      "failure.\n",
      sent.value("webhooks", 0), sent.value("trap_sinks", 0), sent.value("mail", 0));
}

ExitStatus test_receivers(Session& session) {
  const Json sent = session.scheduler().call("alerts.test", {{"wait", true}});
  Table table({"KIND", "RECEIVER", "RESULT"});
  ExitStatus status = ExitStatus::done;
  for (const Json& result : member(sent, "results")) {
    const std::string kind = result.value("kind", "");
    const std::string success =
        kind == "trap" ? "sent; only the manager can tell if it arrived" : "delivered";
    table.add({kind, result.value("receiver", ""),
               result.contains("error") ? "failed: " + result.value("error", "") : success});
    if (result.contains("error")) status = ExitStatus::failed;
  }
  if (!session.print_if_json(sent))
    fmt::print("{}", table.empty()
                         ? "Alerts go only to the scheduler's log. Set webhooks, mail_to or trap_sinks "
                           "under [alerts] in its settings.\n"
                         : table.to_string());
  return status;
}

struct SilenceOptions {
  std::string subject;
  std::string rule = "*";
  std::string reason;
  Seconds span{3600};
  std::optional<long long> ended;
};

void run_silence(const SilenceOptions& options, Session& session) {
  if (options.subject.empty() != options.ended.has_value())
    throw InputError("give a SUBJECT to silence, or else --end ID");
  if (options.ended) {
    if (!session.print_if_json(session.scheduler().call("alerts.unsilence", {{"id", *options.ended}})))
      fmt::print("Silence {} has ended.\n", *options.ended);
    return;
  }
  const Json made = session.scheduler().call("alerts.silence", {{"subject", options.subject},
                                                                {"rule", options.rule},
                                                                {"seconds", options.span.count()},
                                                                {"reason", options.reason}});
  if (session.print_if_json(made)) return;
  fmt::print("{}{}", silence_table(Json::array({made})),
             member(made, "covers") == 0 ? "\nIt matches no current alert.\n" : "");
}

}  // namespace

void add_alerts(Session& session) {
  const auto all = std::make_shared<bool>(false);
  const auto test = std::make_shared<bool>(false);
  const Command alerts =
      session.command("alerts", "List the pool's alerts and silences, and change the rules");
  alerts.flag("--all", *all, "Also list recently resolved alerts")
      .flag("--test", *test, "Send a test alert instead, without waiting for it to arrive")
      .example("blomers alerts --all")
      .action([all, test, &session] {
        *test ? send_test_alert(session) : list_alerts(*all, session);
        return ExitStatus::done;
      });
  session.command(alerts, "test", "Send a test alert to each receiver, and say which got it")
      .example("blomers alerts test")
      .action([&session] { return test_receivers(session); });
  add_alert_rules(session, alerts);
}

void add_silence(Session& session) {
  const auto options = std::make_shared<SilenceOptions>();
  session.command("silence", "Silence the alerts of a node, a job or a location for a time")
      .argument("SUBJECT", options->subject, "Its name, or a pattern such as 'rack*'",
                Command::Need::optional)
      .option("--for", "TIME", parse_into(options->span, parse_duration), "How long (default 1h)")
      .option("--rule", "NAME", options->rule, "Silence only this rule's alerts")
      .option("--reason", "TEXT", options->reason, "A note for colleagues and the audit log")
      .option("--end", "ID", number_into(options->ended, 1LL, LLONG_MAX), "End this silence now")
      .example("blomers silence rack2 --for 4h --reason 'new disk'")
      .example("blomers silence --end 3")
      .action([options, &session] {
        run_silence(*options, session);
        return ExitStatus::done;
      });
}

}  // namespace blomers::cli
