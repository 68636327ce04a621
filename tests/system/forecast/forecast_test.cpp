#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/json.hpp"
#include "db/history/history.hpp"
#include "tests/support/services/services.hpp"

namespace blomers::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

/// Restarts the agent with five days of history, in each of which it was busy from two hours before
/// this time of day until four hours after.
void give_daily_habit(RunningAgent& agent) {
  const std::string id = agent.call("nodes.list").at("nodes").at(0).at("id");
  agent.process().stop();
  {
    ManualClock clock(system_clock().utc() - 120h);
    history::History history(agent.state_dir() + "/history.db", clock);
    const auto columns = std::make_shared<const std::vector<reports::Series>>(
        1, reports::Series{"cpu.used", reports::Unit::share});
    for (int step = 1; step < 5 * 144; ++step) {
      clock.advance(10min);
      const bool busy = (step + 12) % 144 < 36;
      history.recorder().record(id, reports::Resource::cpu,
                                {clock.utc(), 10min, columns, {busy ? 0.75 : 0.02}});
    }
    history.save({});
  }
  agent.start();
}

Json json_from(const Outcome& outcome) {
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  return parse_json(outcome.output);
}

/// From now; negative while it has none.
double time_to_end(const RunningScheduler& scheduler, const std::string& job,
                   const char* key = "expected_end") {
  const Json listed = scheduler.call("jobs.list");
  for (const Json& each : listed.at("jobs")) {
    if (each.at("name") == job && each.contains(key))
      return each.at(key).get<double>() - unix_seconds(system_clock().utc());
  }
  return -1;
}

TEST(ForecastCommand, ReadsAFileAndRefusesABadOne) {
  const ScratchFolder folder;
  std::string text = "timestamp,value\r\n";
  for (int i = 0; i < 600; ++i) text += fmt::format("{},{}\r\n", 1'800'000'000 + 300 * i, 40 + i * 7 % 11);
  const std::string program = program_path("blomers");
  const Json result =
      json_from(run({program, "forecast", folder.write("load.csv", text), "--horizon", "1h", "--json"}));
  EXPECT_NEAR(result.at("mean").get<double>(), 45, 0.5);
  EXPECT_LT(result.at("low"), result.at("mean"));
  EXPECT_GT(result.at("high"), result.at("mean"));
  EXPECT_THAT(run({program, "forecast", "-", "--steps", "2"}, {.input = text}).output, HasSubstr("MEAN"));

  EXPECT_THAT(run({program, "forecast", "-", "--horizon", "7d"}, {.input = text}).output,
              HasSubstr("is based on only"));

  const Outcome refused = run({program, "forecast", folder.write("bad.csv", "timestamp,value\n1,2\n2,x\n")});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.errors, HasSubstr("bad.csv:3:"));
}

TEST(LiveForecast, ComesFromTheAgentsHistoryThroughTheScheduler) {
  RunningAgent agent("desk", 8, 0.75);
  give_daily_habit(agent);
  const RunningScheduler scheduler({"--agent", agent.address()});
  ASSERT_TRUE(scheduler.node_becomes("desk", "ok"));
  const Json result = json_from(scheduler.blomers(
      {"forecast", "desk", "--series", "cpu.used", "--horizon", "24h", "--steps", "24", "--json"}));
  const Json& points = result.at("series").at(0).at("points");
  EXPECT_NEAR(points.at(1).at("mean").get<double>(), 0.75, 0.1);
  EXPECT_NEAR(points.at(10).at("mean").get<double>(), 0.02, 0.1);
  EXPECT_NEAR(points.at(23).at("mean").get<double>(), 0.75, 0.1);
  EXPECT_THAT(scheduler.blomers({"forecast", "desk"}).output, HasSubstr("memory.used"));
  EXPECT_EQ(scheduler.blomers({"forecast", "desk", "--series", "cpu.usde"}).status, 2);
}

TEST(LiveForecast, PutsAWideTaskAfterTheOwnersHoursAndOutlastsARestart) {
  RunningAgent agent("desk", 8, 0.75);
  give_daily_habit(agent);
  RunningScheduler scheduler({"--agent", agent.address()});
  scheduler.call("jobs.submit",
                 {{"text", R"(<jobs><job name="j"><task name="t" estimate="8h" cores="6"/></job></jobs>)"}});
  const auto ends_after_the_night = [&] { return std::abs(time_to_end(scheduler, "j") / 3600 - 12) < 1.1; };
  ASSERT_TRUE(eventually(ends_after_the_night)) << time_to_end(scheduler, "j");

  // Only the scheduler remembers now.
  scheduler.kill();
  agent.process().stop();
  for (const char* ending : {"", "-wal", "-shm"})
    std::filesystem::remove(agent.state_dir() + "/history.db" + ending);
  agent.start();
  scheduler.start();
  EXPECT_TRUE(eventually(ends_after_the_night)) << time_to_end(scheduler, "j");
}

TEST(LearnedRunTimes, ReplaceTheEstimateAndOutlastARestart) {
  const RunningAgent agent("n1");
  RunningScheduler scheduler({"--agent", agent.address()});
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
  const auto job = [&](const char* name, const char* start) {
    return scheduler.folder().write(
        "job.xml",
        fmt::format(R"(<jobs><job name="{}" {}><task name="t"><command>true</command></task></job></jobs>)",
                    name, start));
  };
  const auto planned_time = [&](const std::string& name) {
    const Json plan = scheduler.call("schedule.get");
    for (const Json& placed : plan.at("placements")) {
      if (placed.at("job") == name) return placed.at("end").get<double>() - placed.at("start").get<double>();
    }
    return -1.0;
  };
  ASSERT_EQ(scheduler.blomers({"submit", job("later", R"(start="+1h")")}).status, 0);
  EXPECT_NEAR(planned_time("later"), 60, 0.01);
  EXPECT_NEAR(time_to_end(scheduler, "later", "cautious_end") - time_to_end(scheduler, "later"), 540, 30);

  const Outcome ran = scheduler.blomers({"run", job("now", "")});
  ASSERT_EQ(ran.status, 0) << ran.errors;
  const auto is_learned = [&] { return planned_time("later") > 0 && planned_time("later") < 50; };
  EXPECT_TRUE(eventually(is_learned));
  scheduler.kill();
  scheduler.start();
  EXPECT_TRUE(eventually(is_learned));
}

}  // namespace
}  // namespace blomers::test
