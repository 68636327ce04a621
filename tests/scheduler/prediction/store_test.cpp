#include <gmock/gmock.h>

#include <cmath>

#include "core/error.hpp"
#include "core/json.hpp"
#include "db/history/answers/forecasts.hpp"
#include "db/prediction/prediction_store.hpp"
#include "db/scheduler/schema.hpp"
#include "tests/support/folder.hpp"

namespace blomers {
namespace {

using namespace std::chrono_literals;

TEST(PredictionStore, KeepsTheLatestRunsOfEachFamilyAndLoadWithItsGaps) {
  const test::ScratchFolder folder;
  db::Database database(folder / "scheduler.db", db::scheduler_schema(), db::Durability::checkpoints);
  db::PredictionStore store(database);
  store.add_run("rare", "r", 2);
  for (const char* run : {"1", "2", "3"}) store.add_run("common", run, 2);
  EXPECT_THAT(store.runs(), testing::ElementsAre("r", "2", "3"));

  const Timestamp until = from_unix_seconds(1'800'000'000);
  store.save_load("n1", "cpu", {until, 30min, {0, NAN, 0.25F, 1}});
  EXPECT_THAT(store.load("n1", "cpu").value().shares, testing::ElementsAre(0, testing::IsNan(), 0.25, 1));
  store.prune(until + 1s);
  EXPECT_FALSE(store.load("n1", "cpu"));
}

TEST(AgentForecast, FollowsADiskThatFillsAndOnlyNamesAnUnknownSeries) {
  const test::ScratchFolder folder;
  ManualClock clock(from_unix_seconds(1'800'000'000));
  history::History history(folder / "history.db", clock);
  const auto columns = std::make_shared<const std::vector<reports::Series>>(
      1, reports::Series{"storage.used:/", reports::Unit::share});
  for (int step = 1; step <= 576; ++step) {
    clock.advance(5min);
    history.recorder().record("id", reports::Resource::storage,
                              {clock.utc(), 5min, columns, {step / 1200.0}});
  }
  const Json reply = parse_json(
      history::forecast_reply(history, {.id = "id"}, {{"storage.used:/", "cpu.used"}, 4h, 1}, clock.utc()));
  EXPECT_NEAR(reply.at("series").at(0).at("mean").get<double>(), 0.5, 0.004);
  EXPECT_EQ(reply.at("series").at(1), Json({{"name", "cpu.used"}}));
}

TEST(AgentForecast, RefusesAQuestionPastItsLimits) {
  for (const char* params :
       {R"({"horizon":0})", R"({"horizon":1e9})", R"({"steps":0})", R"({"steps":501})", R"({"series":7})"})
    EXPECT_THROW(history::read_forecast_request(parse_json(params)), InputError) << params;
}

}  // namespace
}  // namespace blomers
