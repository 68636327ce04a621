// Jobs go from a file, through a real scheduler, to a plan on measured nodes.
#include <gmock/gmock.h>

#include "core/json.hpp"
#include "tests/support/services/services.hpp"

namespace blomers::test {
namespace {

using testing::HasSubstr;

class SchedulerQueue : public testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(scheduler.node_becomes("n1", "ok")); }

  Outcome submit(const std::string& jobs) const {
    return scheduler.blomers(
        {"submit", scheduler.folder().write("jobs.xml", "<jobs>\n" + jobs + "\n</jobs>")});
  }

  RunningAgent agent{"n1"};
  RunningScheduler scheduler{{"--agent", agent.address()}};
};

TEST_F(SchedulerQueue, AnyoneCanAskForThePlanWithNetcat) {
  ASSERT_EQ(submit(R"(<job name="a &lt;b&gt;" start="+1h"><task name="t" count="8" estimate="10m"/>
                      <task name="last" after="t" cores="4" estimate="1m"><needs software="blender" version=">=3.4"/></task></job>)")
                .status,
            0);
  const std::string port = scheduler.address().substr(scheduler.address().rfind(':') + 1);
  const Outcome asked = run({"nc", "-N", "127.0.0.1", port},
                            {.input = "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"schedule.get\"}\n"});
  const Json plan = parse_json(asked.output).at("result");
  ASSERT_EQ(plan["placements"].size(), 9);
  double first_start = plan["makespan"];
  for (const Json& placed : plan["placements"]) {
    EXPECT_EQ(placed["job"], "a <b>");
    first_start = std::min(first_start, placed["start"].get<double>());
  }
  EXPECT_GT(first_start, 3000);
  EXPECT_NEAR(plan["makespan"].get<double>() - first_start, 21 * 60, 0.01);
  EXPECT_THAT(scheduler.blomers({"schedule"}).output, HasSubstr("n1 |"));
}

TEST_F(SchedulerQueue, AMachineThatOthersKeepBusyGetsLessWork) {
  const RunningAgent busy("busy", 4, 0.75);
  scheduler.call("nodes.add", {{"agent", busy.address()}});
  ASSERT_TRUE(scheduler.node_becomes("busy", "ok"));
  submit(R"(<job name="a" start="+1h"><task name="t" count="20" estimate="10m"/></job>)");
  const Json plan = scheduler.call("schedule.get");
  EXPECT_EQ(std::ranges::count(plan["placements"], "busy", [](const Json& placed) { return placed["node"]; }),
            4);
}

TEST_F(SchedulerQueue, ALongQueueIsDrawnCoarselyAndListedWholeOnRequest) {
  ASSERT_EQ(submit(R"(<job name="a" start="+1h"><task name="t" count="21000" estimate="1m"/></job>)").status,
            0);
  const Json coarse = scheduler.call("schedule.get", {{"coarse", true}});
  EXPECT_EQ(coarse["placements"].size() + coarse["blocks"].at(0)["tasks"].get<std::size_t>(), 21'000);
  EXPECT_EQ(coarse["node_sets"], parse_json(R"([["n1"]])"));
  EXPECT_THAT(scheduler.blomers({"schedule"}).output, HasSubstr("21000 tasks on 1 node"));
  EXPECT_THAT(scheduler.blomers({"explain", "a"}).output, HasSubstr("planned coarsely"));
  const Json whole = scheduler.call("schedule.get");
  EXPECT_EQ(whole["placements"].size(), 21'000);
  EXPECT_NEAR(coarse["makespan"].get<double>() / whole["makespan"].get<double>(), 1, 0.01);
}

TEST_F(SchedulerQueue, TheQueueTakesAMillionTasksAndNoMore) {
  const std::string name(1000, 'n');
  ASSERT_EQ(submit("<job name='a'><task name='" + name + "' count='999999' estimate='1h'/></job>").status, 0);
  EXPECT_EQ(submit("<job name='b'><task name='t' estimate='1h'/></job>").status, 0);
  EXPECT_THAT(submit("<job name='c'><task name='t' estimate='1h'/></job>").errors,
              HasSubstr("limit of 1000000 tasks"));
  EXPECT_THAT(scheduler.blomers({"schedule"}).output, HasSubstr("1000000 tasks on 1 node"));
  EXPECT_THAT(scheduler.blomers({"schedule", "--json"}).errors, HasSubstr("ask for the coarse plan"));
  EXPECT_EQ(scheduler.call("nodes.tasks", {{"node", "n1"}})["tasks"].size(), 4);
}

TEST_F(SchedulerQueue, ABadFileQueuesNothing) {
  const Outcome refused = submit(
      "<job name='good'><task name='t' estimate='1m'/></job>\n"
      "<job name='bad'><task name='t' estimate='1m' memory='4'/></job>");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.errors, HasSubstr("jobs.xml:3:"));
  EXPECT_EQ(scheduler.job_state("good"), "");
}

TEST_F(SchedulerQueue, ATaskThatFitsNowhereLeavesTheRestPlanned) {
  submit(
      R"(<job name="a"><task name="small" estimate="1h"/><task name="wide" cores="99" estimate="1m"/></job>)");
  const Json plan = scheduler.call("schedule.get");
  EXPECT_EQ(plan["placements"].at(0)["task"], "small");
  EXPECT_EQ(plan["unplaced"].at(0)["task"], "wide");
  EXPECT_THAT(scheduler.blomers({"explain", "a"}).output, HasSubstr("needs 99 cores"));
}

TEST_F(SchedulerQueue, AReservationHoldsItsPlaceUntilItsPlannedEnd) {
  submit(R"(<job name="short"><task name="t" cores="4" estimate="0.3s"/></job>)");
  EXPECT_TRUE(eventually([&] { return scheduler.job_state("short") == "done"; }));

  submit(R"(<job name="long"><task name="t" cores="4" estimate="1h"/></job>)");
  ASSERT_TRUE(eventually([&] { return scheduler.job_state("long") == "running"; }));
  scheduler.kill();
  scheduler.start();
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
  submit(R"(<job name="urgent" priority="9"><task name="t" estimate="1h"/></job>)");
  EXPECT_GT(scheduler.call("schedule.get")["makespan"], 6000);
  EXPECT_EQ(scheduler.job_state("urgent"), "queued");

  EXPECT_EQ(scheduler.blomers({"cancel", "long"}).status, 0);
  EXPECT_EQ(scheduler.job_state("long"), "cancelled");
  EXPECT_TRUE(eventually([&] { return scheduler.job_state("urgent") == "running"; }));
}

TEST_F(SchedulerQueue, APreviewChangesNothing) {
  const Outcome planned = scheduler.blomers({"plan", source_path("examples/first.xml"), "--json"});
  EXPECT_EQ(planned.status, 0);
  EXPECT_EQ(parse_json(planned.output)["placements"].size(), 6);
  EXPECT_EQ(parse_json(scheduler.blomers({"jobs", "--json"}).output)["jobs"], Json::array());
}

TEST_F(SchedulerQueue, TheSearchEndsOnceItStopsGaining) {
  submit(R"(<job name="a" start="+1h"><task name="x" count="5" cores="3" estimate="7m"/>
            <task name="y" count="5" cores="2" estimate="5m"/></job>)");
  EXPECT_TRUE(eventually([&] {
    return scheduler.call("schedule.status", {{"wait", true}})["searching"] == false;
  }));
  EXPECT_EQ(scheduler.call("schedule.get")["placements"].size(), 10);
}

}  // namespace
}  // namespace blomers::test
