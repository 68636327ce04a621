// A real scheduler keeps up with real agents.
#include <gmock/gmock.h>

#include <csignal>

#include "core/json.hpp"
#include "tests/support/services/services.hpp"

namespace blomers::test {
namespace {

TEST(SchedulerNodes, AreAddedAndRemovedWhileItRunsAndStaySo) {
  const RunningAgent first("n1");
  const RunningAgent second("n2", 8);
  RunningScheduler scheduler({"--agent", first.address()});
  ASSERT_EQ(scheduler.blomers({"nodes", "add", second.address()}).status, 0);
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok") && scheduler.node_becomes("n2", "ok"));
  EXPECT_EQ(scheduler.node("n2")["offered"]["cores"], 8);
  const Json id = scheduler.node("n2")["id"];

  ASSERT_EQ(scheduler.blomers({"nodes", "remove", "n1"}).status, 0);
  EXPECT_TRUE(scheduler.node("n1").is_null());
  EXPECT_EQ(scheduler.process().stop(), 0);
  scheduler.start();
  ASSERT_TRUE(scheduler.node_becomes("n2", "ok"));
  EXPECT_EQ(scheduler.node("n2")["id"], id);
}

TEST(SchedulerNodes, AnAgentTestsItsOwnProcessorOnceAndNoOtherMachines) {
  const RunningService agent("blomers-agent", {});
  const Json result = agent.call("speed.measure");
  EXPECT_GT(result.at("score"), 0);
  EXPECT_EQ(agent.call("speed.measure"), result);
  EXPECT_ANY_THROW(RunningAgent("n1").call("speed.measure"));
}

TEST(SchedulerNodes, OneThatIsDownGetsNoWorkUntilItIsBack) {
  RunningAgent agent("n1");
  const RunningScheduler scheduler({"--agent", agent.address(), "--stale-after", "3s"});
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
  agent.process().signal(SIGSTOP);
  ASSERT_TRUE(scheduler.node_becomes("n1", "stale"));
  scheduler.call("jobs.submit",
                 parse_json(R"({"jobs": [{"name": "a", "tasks": [{"name": "t", "estimate": "1h"}]}]})"));
  EXPECT_EQ(scheduler.call("schedule.get")["unplaced"].size(), 1);
  EXPECT_THAT(scheduler.blomers({"nodes"}).output, testing::ContainsRegex("n1 +down"));
  EXPECT_THAT(scheduler.blomers({"explain", "a"}).output, testing::HasSubstr("node n1 is down"));

  agent.kill();
  agent.start();
  EXPECT_TRUE(eventually([&] { return scheduler.call("schedule.get")["placements"].size() == 1; }));
}

TEST(SchedulerNodes, AreChosenByLocationUnderEitherNameOfTheFlag) {
  const RunningAgent agent("n1", 4, 0, {"--site", "lyon"});
  const RunningScheduler scheduler({"--agent", agent.address()});
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
  for (const char* flag : {"--location", "--site"}) {
    EXPECT_THAT(scheduler.blomers({"nodes", flag, "lyon"}).output, testing::ContainsRegex("n1 +lyon"));
    EXPECT_EQ(scheduler.blomers({"nodes", flag, "oslo"}).output, "No node matches.\n");
    const Outcome shown = scheduler.blomers({"configure", flag, "lyon"});
    EXPECT_THAT(shown.output, testing::StartsWith("n1:\nSETTING")) << shown.errors;
    EXPECT_THAT(scheduler.blomers({"configure", flag, "oslo"}).errors, testing::HasSubstr("no such nodes"));
  }
}

TEST(SchedulerNodes, SubagentsInProcessesOfTheirOwnAreOneNode) {
  const FakeMachine machine(4, gibibytes(16));
  const ScratchFolder state;
  const auto start = [&](const std::string& resources) {
    return Process({program_path("blomers-agent"), "--listen", "127.0.0.1:0", "--state-dir", state.path(),
                    "--root", machine.root(), "--name", "n1", "--resources", resources});
  };
  Process cpu = start("cpu");
  const std::string cpu_address = cpu.await_log("listening on ");
  Process memory = start("memory");
  const std::string memory_address = memory.await_log("listening on ");
  const RunningScheduler scheduler({"--agent", cpu_address, "--agent", memory_address});
  const Json endpoints{{"cpu", cpu_address}, {"memory", memory_address}};
  EXPECT_TRUE(eventually([&] { return member(scheduler.node("n1"), "endpoints") == endpoints; }))
      << scheduler.call("nodes.list");
}

TEST(SchedulerNodes, AreReportedThroughTheScheduler) {
  const RunningAgent agent("n1", 6);
  const RunningScheduler scheduler({"--agent", agent.address()});
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
  EXPECT_EQ(parse_json(scheduler.blomers({"report", "n1", "--json"}).output)["resources"]["cpu"]["count"], 6);
  agent.machine().write("sys/class/net/eth0/speed", "2500\n");
  agent.machine().write("proc/net/dev", "Inter-|\n face |\neth0: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n");
  EXPECT_TRUE(eventually([&] {
    return scheduler.blomers({"report", "n1"}).output.find(" 2.5 Gbit/s") != std::string::npos;
  }));
  const Outcome unknown = scheduler.blomers({"report", "n9"});
  EXPECT_NE(unknown.status, 0);
  EXPECT_THAT(unknown.errors, testing::HasSubstr("n9"));
}

}  // namespace
}  // namespace blomers::test
