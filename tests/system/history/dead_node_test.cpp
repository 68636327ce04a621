// What is known of a node once it has died, and of the pool's use.
#include <gmock/gmock.h>

#include <csignal>

#include "core/error.hpp"
#include "core/json.hpp"
#include "tests/support/services/services.hpp"

namespace blomers::test {
namespace {

using testing::HasSubstr;

class DeadNode : public testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(scheduler.node_becomes(name, "ok")); }

  Json ask(const std::string& method, const Json& params = Json::object(), bool of_copy = false) const {
    return scheduler.call("nodes.call",
                          {{"node", name}, {"method", method}, {"params", params}, {"copy", of_copy}});
  }

  /// Waits until the agent has sampled it.
  void leave_available(int gibibytes_left) const {
    const std::int64_t kibibytes_left = gibibytes(gibibytes_left).count / 1024;
    agent.machine().write("proc/meminfo",
                          "MemTotal: 16777216 kB\nMemFree: " + std::to_string(kibibytes_left) +
                              " kB\nMemAvailable: " + std::to_string(kibibytes_left) + " kB\n");
    ASSERT_TRUE(eventually([&] {
      return agent.call("snapshot")["resources"]["memory"]["available_bytes"] == kibibytes_left * 1024;
    }));
  }

  static Json finely(const char* series) {
    return {{"series", {series}}, {"from", -600}, {"resolution", 0.1}};
  }

  bool copy_has_available(int gibibytes_left) const {
    const Json answer = ask("history", finely("memory.available_bytes"), true);
    return std::ranges::any_of(answer["series"][0]["points"], [&](const Json& point) {
      return point["minimum"] == gibibytes(gibibytes_left).count;
    });
  }

  /// Waits until the agent has some seconds of history that it did not have before.
  void let_samples_pass(int count) const {
    const auto samples = [&] {
      return agent.call("snapshot")["resources"]["memory"]["health"].value("samples", 0);
    };
    const int before = samples();
    ASSERT_TRUE(eventually([&] { return samples() >= before + count; }));
  }

  const std::string name = "=n,1";
  RunningAgent agent{name, 4, 0.5, {"--set", "memory.threshold=90%"}};
  RunningScheduler scheduler{{"--agent", agent.address(), "--threads", "1"}};
};

TEST_F(DeadNode, IsAnsweredForUpToItsLastReportAlsoAfterTheSchedulerIsKilled) {
  leave_available(1);
  ASSERT_TRUE(
      eventually([&] { return scheduler.node(name)["memory"]["available_bytes"] == gibibytes(1).count; }));
  ASSERT_TRUE(eventually([&] { return !ask("events")["events"].empty(); }));
  let_samples_pass(3);
  EXPECT_FALSE(ask("snapshot").contains("copy"));
  agent.kill();
  ASSERT_TRUE(scheduler.node_becomes(name, "stale"));
  const Json history = ask("history", finely("memory.available_bytes"));
  const Json memory = ask("snapshot")["resources"]["memory"];
  EXPECT_EQ(history["copy"], true);
  EXPECT_EQ(history["series"][0]["points"].back()["mean"], gibibytes(1).count);
  EXPECT_NEAR(history["series"][0]["points"].back().value("time", 0.0), memory.value("time", 0.0), 0.101);

  scheduler.kill();
  scheduler.start();
  EXPECT_EQ(ask("history", finely("memory.available_bytes"))["series"], history["series"]);
  EXPECT_EQ(ask("snapshot")["resources"]["memory"], memory);
  EXPECT_EQ(memory["status"], "stale");
  EXPECT_THAT(ask("events").dump(), HasSubstr(R"("kind":"exceeded")"));
  EXPECT_THAT(ask("series.list").dump(), HasSubstr(R"("cpu.used")"));
  EXPECT_THAT(ask("statistics", {{"format", "xml"}})["reports"].value("memory", ""),
              HasSubstr("memory.used"));

  for (const Words& words : {Words{"report", name}, Words{"report", name, "--statistics"},
                             Words{"report", name, "--history", "cpu.used"}, Words{"forecast", name}}) {
    const Outcome shown = scheduler.blomers(words);
    EXPECT_EQ(shown.status, 0) << shown.errors;
    EXPECT_THAT(shown.output, HasSubstr("cpu"));
    EXPECT_THAT(shown.errors,
                HasSubstr("is down, so this is from the scheduler's copy; its last report is of 2"));
  }
  EXPECT_THAT(scheduler.blomers({"configure", "--node", name}).errors, HasSubstr("is down"));
  EXPECT_THROW(ask("history", {{"series", {"cpu.used"}}, {"form", -60}}), InputError);
}

TEST_F(DeadNode, HasWhatHappenedWhileTheSchedulerWasAway) {
  let_samples_pass(2);
  scheduler.kill();
  let_samples_pass(6);
  leave_available(1);
  let_samples_pass(6);
  leave_available(8);
  scheduler.start();
  ASSERT_TRUE(scheduler.node_becomes(name, "ok"));
  EXPECT_TRUE(eventually([&] { return copy_has_available(1) && copy_has_available(16); }));
  EXPECT_TRUE(eventually(
      [&] { return ask("events", Json::object(), true)["events"] == agent.call("events")["events"]; }));
  EXPECT_GE(agent.call("events")["events"].size(), 2U);
}

TEST_F(DeadNode, IsAnsweredForWhenItStopsAnsweringInTheMiddleOfACall) {
  RunningScheduler impatient({"--agent", agent.address(), "--stale-after", "2s"});
  ASSERT_TRUE(impatient.node_becomes(name, "ok"));
  agent.process().signal(SIGSTOP);
  const Json answer = impatient.call("nodes.call", {{"node", name}, {"method", "snapshot"}});
  agent.process().signal(SIGCONT);
  EXPECT_EQ(answer["copy"], true);
  EXPECT_EQ(answer["resources"]["cpu"]["count"], 4);
}

TEST_F(DeadNode, EachReportHasACsvFormInWhichNamesStayText) {
  leave_available(1);
  let_samples_pass(2);
  const auto csv = [&](const Words& options) {
    Words words{"report", name, "--csv"};
    words.insert(words.end(), options.begin(), options.end());
    return scheduler.blomers(words).output;
  };
  EXPECT_THAT(csv({}), testing::AllOf(testing::StartsWith("time,node,resource,list,item,field,value\n"),
                                      HasSubstr("Z,\"'=n,1\",cpu,,,count,4\n"),
                                      HasSubstr(",software,items,blender,version,3.4.1+dfsg-2\n")));
  EXPECT_THAT(csv({"--series"}), HasSubstr("\nmemory.used,memory,used,,share\n"));
  EXPECT_THAT(csv({"--statistics"}), HasSubstr("Z,\"'=n,1\",cpu.count,count,"));
  EXPECT_THAT(csv({"--events"}), HasSubstr("Z,\"'=n,1\",memory,,exceeded,0.9375,0.9\n"));
  const std::string history = csv({"--history", "cpu.count", "--from", "1m", "--resolution", "0.1s"});
  EXPECT_THAT(history,
              testing::AllOf(testing::StartsWith("time,node,series,unit,count,mean,minimum,maximum,gap\n"),
                             HasSubstr("Z,\"'=n,1\",cpu.count,count,1,4,4,4,\n")));
  const Outcome forecast = scheduler.blomers(
      {"forecast", scheduler.folder().write("n1.csv", history), "--column", "mean", "--json"});
  EXPECT_EQ(parse_json(forecast.output)["mean"], 4) << forecast.errors;
  EXPECT_EQ(scheduler.blomers({"report", name, "--csv", "--json"}).status, 2);
}

TEST_F(DeadNode, ThePoolsUseIsKnownNowAndOverTime) {
  scheduler.call("jobs.submit",
                 {{"text", "<job name='j'><task name='t' estimate='1h' memory='1GiB'/></job>"}});
  const Json busy{{"total", 4}, {"owners", 2}, {"jobs", 1}, {"free", 1}, {"unavailable", 0}};
  const Json range{{"from", -600}, {"resolution", 1}};
  ASSERT_TRUE(eventually([&] { return scheduler.call("pool.use")["now"]["cores"] == busy; }))
      << scheduler.call("pool.use");
  ASSERT_TRUE(eventually([&] {
    const Json points = scheduler.call("pool.use", range)["points"];
    return !points.empty() && points.back()["cores"] == busy;
  }));
  scheduler.call("nodes.drain", {{"node", name}});
  EXPECT_EQ(scheduler.call("pool.use")["now"]["cores"]["free"], 0);
  agent.kill();
  EXPECT_TRUE(eventually([&] { return scheduler.call("pool.use")["now"]["cores"]["unavailable"] == 4; }));
  scheduler.process().stop();
  scheduler.start();
  EXPECT_THAT(scheduler.call("pool.use", range).dump(), HasSubstr(busy.dump()));
}

}  // namespace
}  // namespace blomers::test
