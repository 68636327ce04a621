// A real scheduler's alerts, as its log, the command line, snmptrapd and a webhook see them.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>
#include <set>

#include "core/json.hpp"
#include "core/text.hpp"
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

/// A real snmptrapd on loopback, which logs the traps that `settings` admit.
class TrapManager {
 public:
  explicit TrapManager(const std::string& settings) {
    Words command = Snmpd::mib_options();
    command.insert(command.begin(), {"/usr/sbin/snmptrapd", "-f", "-Le", "-X", "-n", "-OqsU", "-C", "-c",
                                     folder_.write("snmptrapd.conf", settings)});
    command.push_back("udp:" + address);
    process_.emplace(command, unstarted_.surroundings()).await_log("NET-SNMP version");
  }

  std::string await_log(const std::string& text) { return process_->await_log(text); }
  std::string log() const { return process_->errors(); }

  const std::string address = fmt::format("127.0.0.1:{}", free_port(Transport::udp));

 private:
  ScratchFolder folder_;
  Snmpd unstarted_;
  std::optional<Process> process_;
};

void set_free_memory(const RunningAgent& agent, int kibibytes) {
  agent.machine().write(
      "proc/meminfo",
      fmt::format("MemTotal: 16000000 kB\nMemFree: {0} kB\nMemAvailable: {0} kB\n", kibibytes));
}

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
  TrapManager manager("authCommunity log ops\n");
  const std::string& sink = manager.address;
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

TEST_F(Alerts, TrapsOfVersion3ReachSnmptrapdAlsoAfterARestartButNotWithAWrongPassword) {
  TrapManager manager(
      "createUser -e 0x80001f88040102030405 ops SHA-256 first-secret AES second-secret\nauthUser log ops "
      "priv\n");
  const auto settings = [&](const std::string& password) {
    folder.write("password", password + "\n");
    return flags(
        fmt::format("trap_sinks = ['{}']\ntrap_user = 'ops'\ntrap_engine_id = '0x80001F88040102030405'\n"
                    "trap_auth_protocol = 'sha-256'\ntrap_auth_password_file = 'password'\n"
                    "trap_privacy_password = 'second-secret'\ncannot_start_for = '0s'",
                    manager.address));
  };
  RunningScheduler scheduler(settings("wrong-secret"));
  EXPECT_THAT(scheduler.blomers({"alerts", "test"}).output, HasSubstr("engine ID 0x80001f88040102030405"));
  manager.await_log("Authentication failed for ops");

  settings("first-secret");
  scheduler.process().signal(SIGHUP);
  scheduler.process().await_log("reloaded");
  scheduler.call("jobs.submit", {{"text", "<job name='big'><task name='t' estimate='1h' cores='9'/></job>"}});
  EXPECT_THAT(
      manager.await_log("blomersAlertFiring"),
      AllOf(HasSubstr("job-cannot-start"), HasSubstr("cannot start: task \"t\": the pool has no nodes")));
  scheduler.blomers({"tokens"});  // a further round of the loop, by which the alert is stored
  scheduler.kill();
  scheduler.start();
  scheduler.blomers({"cancel", "big"});
  EXPECT_THAT(manager.await_log("blomersAlertClosed"), HasSubstr("CloseReason.0 the job was cancelled"));
  EXPECT_THAT(manager.log(), Not(HasSubstr("this is a test")));
  EXPECT_THAT(scheduler.process().errors(), Not(HasSubstr("-secret")));
}

TEST_F(Alerts, ARuleThatIsAddedLiveOutlastsADrainAndAKillAndIsResolvedOnlyByARecovery) {
  RunningAgent agent("n1");
  RunningScheduler scheduler(flags("", {"--agent", agent.address()}));
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
  const Words add{"alerts", "add", "tight", "--metric", "memory.used", "--above", "50%", "--for", "0s"};
  ASSERT_TRUE(eventually([&] { return scheduler.node("n1")["memory"]["status"] == "ok"; }));
  EXPECT_THAT(scheduler.blomers(add).output, HasSubstr("It watches 1 series."));
  set_free_memory(agent, 1000000);
  scheduler.process().await_log("alert 1 (tight) warning: n1: memory use");
  EXPECT_EQ(scheduler.node("n1")["alert"]["rule"], "tight");
  EXPECT_THAT(scheduler.blomers({"nodes"}).output, HasSubstr("warning: n1: memory use"));

  EXPECT_EQ(scheduler.blomers({"nodes", "drain", "n1"}).status, 0);
  scheduler.kill();
  scheduler.start();
  EXPECT_EQ(scheduler.node("n1")["alert"]["id"], 1);
  EXPECT_EQ(scheduler.blomers({"alerts", "edit", "tight", "--severity", "critical"}).status, 0);
  scheduler.process().await_log("alert 1 (tight) critical");
  set_free_memory(agent, 15000000);
  scheduler.process().await_log("alert 1 (tight) resolved");
  EXPECT_FALSE(scheduler.node("n1").contains("alert"));
  EXPECT_THAT(scheduler.blomers({"audit"}).output, HasSubstr("alerts.set_rule"));
}

TEST_F(Alerts, ChangesToRulesAreCheckedAndCanBeUndone) {
  RunningScheduler scheduler(flags("[[threshold]]\nname = 'busy'\nmetric = 'cpu.used'\nabove = 0.9"));
  const Json before = scheduler.call("alerts.rules");
  const std::vector<std::pair<Words, std::string>> refusals{
      {{"add", "busy", "--metric", "cpu.used", "--above", "0.5"}, "already"},
      {{"add", "new", "--metric", "cpu.used"}, "one of above and below"},
      {{"add", "two words", "--metric", "cpu.used", "--above", "0.5"}, "one word"},
      {{"edit", "bussy", "--above", "0.5"}, "did you mean"},
      {{"edit", "busy", "--above", "4GiB"}, "should be a share"},
      {{"edit", "anomaly", "--above", "4"}, "only be enabled or disabled"},
      {{"remove", "busy"}, "settings file"},
      {{"remove", "disk-full"}, "built in"}};
  for (auto [words, cause] : refusals) {
    words.insert(words.begin(), "alerts");
    EXPECT_THAT(scheduler.blomers(words).errors, HasSubstr(cause));
  }
  EXPECT_THAT(
      run({program_path("blomers"), "--server", scheduler.address(), "alerts", "disable", "busy"}).errors,
      HasSubstr("admin"));
  EXPECT_EQ(scheduler.call("alerts.rules"), before);

  scheduler.call("alerts.set_rule", {{"name", "busy"}, {"above", 0.5}});
  scheduler.blomers({"alerts", "disable", "anomaly"});
  scheduler.process().signal(SIGHUP);
  scheduler.process().await_log("reloaded");
  EXPECT_THAT(scheduler.blomers({"alerts", "rules"}).output,
              AllOf(testing::ContainsRegex("busy +enabled +live +warning +cpu.used above 50%"),
                    testing::ContainsRegex("anomaly +disabled")));
  for (const char* rule : {"busy", "anomaly"})
    EXPECT_EQ(scheduler.blomers({"alerts", "remove", rule}).status, 0);
  EXPECT_EQ(scheduler.call("alerts.rules"), before);
}

TEST_F(Alerts, AFailedJobIsOneAndItsSuccessfulRetryResolvesIt) {
  const RunningAgent agent("n1");
  RunningScheduler scheduler(flags("", {"--agent", agent.address()}));
  const std::string file = folder / "input";
  EXPECT_EQ(scheduler.blomers({"run", "--name", "survey", "-c", "test -e " + file}).status, 1);
  EXPECT_THAT(scheduler.process().await_log("(job-failed) warning"),
              HasSubstr("has failed: 1 of 1 task failed"));
  folder.write("input", "");
  scheduler.blomers({"retry", "survey"});
  EXPECT_EQ(scheduler.blomers({"wait", "--run", "survey"}).status, 0);
  scheduler.process().await_log("(job-failed) resolved");
}

TEST_F(Alerts, WhatTheAnomalyDetectorHasLearnedIsStoredAndGoesWithItsNode) {
  const RunningAgent agent("n1");
  RunningScheduler scheduler(flags("", {"--agent", agent.address()}));
  const auto sql = [&](const std::string& statement) {
    const std::string script =
        "import sqlite3, sys\n"
        "for row in sqlite3.connect(sys.argv[1], isolation_level=None).execute(sys.argv[2]): print(*row)";
    return run({"/usr/bin/python3", "-c", script, scheduler.state_dir() + "/scheduler.db", statement}).output;
  };
  const auto stored = [&] { return sql("SELECT count(*) FROM anomaly_states"); };
  ASSERT_TRUE(eventually([&] { return stored() == "1\n"; }));
  scheduler.kill();
  scheduler.start();
  EXPECT_THAT(scheduler.process().errors(), Not(HasSubstr("learned anew")));
  scheduler.kill();
  sql("UPDATE anomaly_states SET state = substr(state, 1, 99)");
  scheduler.start();
  scheduler.process().await_log("is learned anew");
  EXPECT_EQ(scheduler.blomers({"nodes", "remove", "n1"}).status, 0);
  EXPECT_TRUE(eventually([&] { return stored() == "0\n"; }));
}

TEST_F(Alerts, TheQueueThePlanAndTheNodesAreInTheMibBesideAnAgentsValues) {
  Snmpd snmpd;
  snmpd.start();
  const RunningAgent first("n1", 4, 0, {"--agentx", snmpd.agentx(), "--site", "lyon"});
  RunningAgent second("n2");
  RunningScheduler scheduler(flags("silent_for = '0s'", {"--agent", first.address(), "--agent",
                                                         second.address(), "--agentx", snmpd.agentx()}));
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
  ASSERT_TRUE(scheduler.node_becomes("n2", "ok"));
  second.kill();
  scheduler.process().await_log("n2 is down");
  scheduler.call(
      "jobs.submit",
      {{"text", "<job name='film' deadline='+9h'><task name='t' count='6' estimate='1h'/></job>"}});
  ASSERT_TRUE(eventually([&] { return snmpd.get("blomersRunningTasks.0") == "4"; }));

  const Outcome walk = snmpd.ask("snmpwalk", {"blomersScheduler"});
  EXPECT_EQ(walk.errors, "");
  for (const char* line :
       {"blomersQueuedJobs.0 1\n", "blomersWaitingTasks.0 2\n", "blomersPlanEnd.0 2",
        "blomersPlanTimeLeft.0 7[0-2]..", "blomersNodesDown.0 1\n", "blomersNodeState[.0-9]+ ok\n",
        "blomersNodeState[.0-9]+ down\n", "blomersNodeAlertSeverity[.0-9]+ critical\n",
        "blomersJobName.1 film\n", "blomersJobState.1 running\n", "blomersJobDeadline.1 2"})
    EXPECT_THAT(walk.output, testing::ContainsRegex(line));
  std::set<std::string_view> objects;
  for (const std::string_view line : split(walk.output, "\n")) objects.insert(line.substr(0, line.find('.')));
  EXPECT_EQ(objects.size(), 27U) << "each object of the MIB should have a value";
  EXPECT_THAT(walk.output, Not(HasSubstr("Wrong Type")));
  EXPECT_THAT(snmpd.ask("snmpbulkwalk", {"blomersMIB"}).output,
              AllOf(HasSubstr("blomersCpuCount.0 4"), HasSubstr("blomersJobTasks.1 6")));
  EXPECT_THAT(snmpd.ask("snmpset", {"blomersQueuedJobs.0", "u", "0"}).errors, HasSubstr("notWritable"));

  snmpd.stop();
  snmpd.start();
  EXPECT_TRUE(eventually([&] { return snmpd.get("blomersNodeCount.0") == "2"; }));
}

}  // namespace
}  // namespace blomers::test
