// Nodes that are only monitored, and the cores that the others offer.
#include "tests/system/trust/site.hpp"

namespace blomers::test {
namespace {

TEST(MonitoredNode, TakesNoWorkAndCountsInNoTotalButIsStillWatched) {
  RunningAgent filer("filer", 8, 0, {"--role", "monitor"});
  const RunningAgent worker("n1", 2);
  const ScratchFolder folder;
  RunningScheduler scheduler({"--agent", filer.address(), "--agent", worker.address(), "--threads", "1",
                              "--config", folder.write("scheduler.toml", "alerts.silent_for = '1s'\n")});
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
  ASSERT_TRUE(eventually([&] { return member(member(scheduler.node("filer"), "cpu"), "count") == 8; }));
  ASSERT_TRUE(eventually([&] { return scheduler.node("filer")["status"] == "ok"; }));
  EXPECT_FALSE(scheduler.node("filer").contains("offered"));
  EXPECT_THAT(scheduler.blomers({"nodes"}).output,
              testing::ContainsRegex("filer +monitored .*takes no work"));
  EXPECT_THAT(scheduler.call("sites.glue").value("xml", ""), HasSubstr("<TotalLogicalCPUs>2<"));
  EXPECT_EQ(scheduler.call("sites.list")["sites"][0]["cores"], 2);
  const std::string metrics = fetch("http://" + scheduler.address() + "/metrics");
  EXPECT_THAT(metrics,
              testing::AllOf(HasSubstr(R"({status="ok"} 1)"), HasSubstr(R"({status="monitored"} 1)")));
  EXPECT_TRUE(
      scheduler.call("nodes.call", {{"node", "filer"}, {"method", "snapshot"}})["resources"].contains("cpu"));

  scheduler.call("jobs.submit",
                 {{"text", "<job name='wide'><task name='t' cores='4' estimate='1h'/></job>"}});
  EXPECT_THAT(scheduler.blomers({"explain", "wide"}).output, HasSubstr("node filer is only monitored"));

  filer.kill();
  scheduler.process().stop();
  scheduler.start();
  EXPECT_EQ(scheduler.node("filer")["role"], "monitor");
  EXPECT_EQ(scheduler.node("filer")["status"], "stale");
  EXPECT_THAT(scheduler.blomers({"explain", "wide"}).output, HasSubstr("node filer is only monitored"));
  EXPECT_TRUE(eventually(
      [&] { return scheduler.call("alerts.list").dump().find("filer is down") != std::string::npos; }));

  filer.start();
  filer.call("settings.set", {{"settings", {{"role", "compute"}}}});
  EXPECT_TRUE(eventually([&] { return scheduler.job_state("wide") == "running"; }));
}

TEST(MonitoredNode, ShowsNoProcessorsToASchedulerThatKnowsNoRoles) {
  const RunningAgent filer("filer", 8, 0, {"--role", "monitor"});
  const Json listed = filer.call("nodes.list")["nodes"][0];
  EXPECT_THAT(string_list_member(listed, "resources"),
              testing::AllOf(testing::Contains("memory"), Not(testing::Contains("cpu"))));
}

TEST(DeviceRole, IsAskedForByTheDoctorAndCheckedInTheSettings) {
  const ScratchFolder folder;
  const auto device = [](const std::string& name, const std::string& more) {
    return "[[device]]\nname = '" + name +
           "'\naddress = '127.0.0.1:" + std::to_string(free_port(Transport::udp)) + "'\ncommunity = 'c'\n" +
           more;
  };
  const RunningAgent agent(
      "n1", 1, 0,
      {"--config", folder.write("agent.toml", device("old", "") + device("switch", "role = 'monitor'\n"))});
  const RunningScheduler scheduler({"--agent", agent.address()});
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
  EXPECT_EQ(scheduler.node("switch")["role"], "monitor");
  EXPECT_FALSE(scheduler.node("old").contains("role"));
  for (const Words& words :
       {Words{"doctor", "scheduler"}, Words{"doctor", "agent", "--state-dir", agent.state_dir()}}) {
    EXPECT_THAT(scheduler.blomers(words).output,
                testing::AllOf(HasSubstr(R"("old" has no role)"), Not(HasSubstr(R"("switch" has no role)"))));
  }
  const Outcome check = run({program_path("blomers-agent"), "--check-config", "--config",
                             folder.write("bad.toml", device("d", "role = 'watch'\n"))});
  EXPECT_EQ(check.status, 2);
  EXPECT_THAT(check.errors, testing::AllOf(HasSubstr("bad.toml:5"), HasSubstr("is no role")));
}

TEST(PoolFileCores, OthersLoadNeverTakesTheLastOne) {
  const ScratchFolder folder;
  const RunningAgent agent("n1", 4, 0.5);
  const RunningScheduler scheduler({"--agent", agent.address(), "--pool",
                                    folder.write("pool.xml", "<pool><node name='n1' cores='1'/></pool>")});
  ASSERT_TRUE(eventually([&] { return scheduler.node("n1").contains("offered"); }));
  EXPECT_EQ(scheduler.node("n1")["offered"]["cores"], 1);
  scheduler.call("jobs.submit", {{"text", "<job name='j'><task name='t' estimate='1h'/></job>"}});
  EXPECT_TRUE(eventually([&] { return scheduler.job_state("j") == "running"; }));
}

}  // namespace
}  // namespace blomers::test
