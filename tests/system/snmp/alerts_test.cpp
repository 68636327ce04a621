// A real scheduler's alerts, as its log, the command line, snmptrapd and a webhook see them.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>

#include "core/json.hpp"
#include "tests/support/services/services.hpp"
#include "tests/system/snmp/snmpd.hpp"

namespace blomers::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// Takes one request on loopback, and answers it with `status`.
class Webhook {
 public:
  Webhook(int port, const std::string& status)
      : listener_({"nc", "-lnv", "127.0.0.1", std::to_string(port)},
                  {.input = "HTTP/1.1 " + status + "\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"}) {
    listener_.await_log("Listening");
  }

  Json body() {
    listener_.wait();
    const std::string request = listener_.output();
    return parse_json(request.substr(request.find("\r\n\r\n")), "the request");
  }

 private:
  Process listener_;
};

class Alerts : public testing::Test {
 protected:
  /// The flags of a scheduler that is quick to alert.
  Words flags(const std::string& settings, Words more = {}) const {
    more.insert(more.end(),
                {"--config", folder.write("scheduler.toml",
                                          "[alerts]\ninterval = '0.05s'\ngroup_wait = '0s'\n" + settings)});
    return more;
  }

  ScratchFolder folder;
};

TEST_F(Alerts, ASilentNodeReachesSnmptrapdAndAWebhookAndSoDoesItsReturn) {
  const std::string sink = fmt::format("127.0.0.1:{}", free_port(Transport::udp));
  Words command = Snmpd::mib_options();
  command.insert(command.begin(), {"/usr/sbin/snmptrapd", "-f", "-Le", "-X", "-n", "-OqsU", "-C", "-c",
                                   folder.write("snmptrapd.conf", "authCommunity log ops\n")});
  command.push_back("udp:" + sink);
  const Snmpd unstarted;
  Process manager(command, unstarted.surroundings());
  manager.await_log("NET-SNMP version");
  const int port = free_port();
  RunningAgent agent("n<1>");
  RunningScheduler scheduler(flags(fmt::format("silent_for = '0s'\ntrap_sinks = ['{}']\ntrap_community = "
                                               "'ops'\nwebhooks = ['http://127.0.0.1:{}/secret']",
                                               sink, port),
                                   {"--agent", agent.address()}));
  ASSERT_TRUE(scheduler.node_becomes("n<1>", "ok"));

  Webhook busy(port, "503 Busy");
  agent.kill();
  EXPECT_THAT(scheduler.process().await_log("(node-silent) critical: "), HasSubstr("n<1> is down"));
  EXPECT_THAT(
      manager.await_log("blomersAlertFiring"),
      AllOf(HasSubstr("Rule.0 node-silent"), HasSubstr("Severity.0 critical"), HasSubstr("Subject.0 n<1>")));
  const Json refused = busy.body();
  EXPECT_EQ(Webhook(port, "200 OK").body(), refused);
  EXPECT_EQ(refused.at("subject"), "n<1>");
  EXPECT_THAT(refused.value("text", ""), HasSubstr("critical: n&lt;1&gt; is down"));
  EXPECT_THAT(scheduler.blomers({"alerts"}).output, HasSubstr("n<1> is down"));

  Webhook ready(port, "204 No Content");
  agent.start();
  manager.await_log("blomersAlertResolved");
  EXPECT_EQ(ready.body().at("state"), "resolved");
  EXPECT_EQ(scheduler.blomers({"alerts"}).output, "No alerts.\n");
  EXPECT_THAT(scheduler.blomers({"alerts", "--all"}).output, HasSubstr("resolved"));

  Webhook gone(port, "404 Not Found");
  EXPECT_EQ(scheduler.blomers({"alerts", "--test"}).status, 0);
  EXPECT_THAT(scheduler.process().await_log("did not reach the webhook"), HasSubstr("404"));
  EXPECT_THAT(scheduler.process().errors(), Not(HasSubstr("secret")));
}

TEST_F(Alerts, TheyAndTheirSilencesOutlastAKill) {
  RunningScheduler scheduler(flags("deadline_for = '0s'"));
  EXPECT_EQ(scheduler.blomers({"silence", "film", "--rule", "deadline"}).status, 2);
  EXPECT_THAT(scheduler.blomers({"silence", "fi*", "--for", "2h", "--reason", "it's known"}).output,
              HasSubstr("matches no current alert"));
  scheduler.blomers(
      {"submit",
       folder.write("job.xml", "<job name='film' deadline='+1h'><task name='t' estimate='2h'/></job>")});
  ASSERT_TRUE(eventually([&] { return !scheduler.call("alerts.list").at("alerts").empty(); }));
  const Json listed = scheduler.call("alerts.list");
  EXPECT_EQ(listed["alerts"][0].at("silenced"), true);

  scheduler.blomers({"tokens"});  // a further round of the loop, by which the alert is stored
  scheduler.kill();
  scheduler.start();
  EXPECT_EQ(scheduler.call("alerts.list"), listed);
  EXPECT_THAT(scheduler.process().errors(), Not(HasSubstr("deadline-at-risk")));
  EXPECT_EQ(scheduler.blomers({"silence", "--end", "1"}).status, 0);
  EXPECT_THAT(scheduler.process().await_log("alert 1 (deadline-at-risk)"), HasSubstr("film"));
  EXPECT_NE(scheduler.blomers({"silence", "--end", "1"}).status, 0);
}

TEST_F(Alerts, AReloadBringsInAThreshold) {
  RunningAgent agent("n1");
  RunningScheduler scheduler(flags("", {"--agent", agent.address()}));
  flags("[[threshold]]\nname = 'small'\nmetric = 'memory.available'\nbelow = '20GiB'\nfor = '0s'");
  scheduler.process().signal(SIGHUP);
  EXPECT_THAT(scheduler.process().await_log("(small) warning: "), HasSubstr("n1: available memory is 16"));
}

}  // namespace
}  // namespace blomers::test
