#include <gmock/gmock.h>

#include <cmath>

#include "bench/forecast/cases/runs.hpp"
#include "scheduler/prediction/run_times/learner.hpp"
#include "scheduler/prediction/run_times/regression.hpp"

namespace blomers::run_times {
namespace {

using namespace std::chrono_literals;

TEST(Learner, StartsFromTheGuessAndKeepsUsersAndCommandsApart) {
  Learner learner;
  learner.learn({{"ann", "render"}, "", 10s});
  EXPECT_EQ(learner.estimate({.user = "ann", .command = "render", .guess = 1h}).expected, 10s);
  EXPECT_EQ(learner.estimate({.user = "bob", .command = "render", .guess = 1h}).expected, 1h);
  EXPECT_EQ(learner.estimate({"ann", "encode"}).expected, Learner::default_estimate);
}

TEST(Learner, PicksAClusterAndLeavesItOnceItIsOverrun) {
  Learner learner;
  for (const Seconds took : {5s, 1000s, 5s, 5s, 1000s, 5s}) learner.learn({{"u", "fit"}, "", took});
  const Estimate estimate = learner.estimate({"u", "fit"});
  EXPECT_EQ(estimate.expected, 5s);
  EXPECT_GE(estimate.cautious, 1000s);
  EXPECT_EQ(learner.estimate({.user = "u", .command = "fit", .elapsed = 20s}).expected, 1000s);
  EXPECT_EQ(learner.estimate({.user = "u", .command = "fit", .limit = 2500s, .elapsed = 2000s}).expected,
            2500s);
}

TEST(Learner, ScalesWithANumberInTheCommandUnlessTheUserKnowsBetter) {
  Learner learner;
  learner.learn({{"u", "solve -n 10"}, "", 10s});
  EXPECT_EQ(learner.estimate({.user = "u", .command = "solve -n 5000", .guess = 2h}).expected, 2h);
  learner.learn({{"u", "solve -n 20"}, "", 40s});
  learner.learn({{"u", "solve -n 40"}, "", 160s});
  EXPECT_NEAR(learner.estimate({"u", "solve -n 60"}).expected.count(), 360, 40);
}

TEST(Learner, DoesNotTakeANewNumberForTheSameWork) {
  Learner learner;
  for (int i = 0; i < 7; ++i) learner.learn({{.user = "u", .command = "sleep 41", .guess = 42s}, "a", 41s});
  const Work other{.user = "u", .command = "sleep 20", .guess = 21s};
  EXPECT_EQ(learner.estimate(other).expected, 21s);
  for (const char* node : {"b", "c", "b"}) learner.learn({other, node, 20s});
  EXPECT_NEAR(learner.estimate(other).expected.count(), 20, 1);
}

TEST(Learner, RescalesEarlierRunsWhenANodesSpeedIsCorrected) {
  Learner learner;
  for (int i = 0; i < 3; ++i) learner.learn({{"u", "render"}, "new", 50s});
  learner.set_speed("new", {std::log(2)});
  EXPECT_NEAR(learner.estimate({"u", "render"}).expected.count(), 100, 5);
  EXPECT_EQ(learner.speed("unknown"), 1);
}

TEST(Learner, ForgetsTheLeastRecentlyUsedFamilyAndSparesItsCopies) {
  Learner learner;
  learner.learn({{"first", "a"}, "", 7s});
  const Learner copy = learner;
  for (std::size_t i = 0; i < Learner::max_families; ++i) learner.learn({{std::to_string(i), "a"}, "", 1s});
  EXPECT_EQ(learner.estimate({"first", "a"}).runs, 0);
  EXPECT_EQ(copy.estimate({"first", "a"}).expected, 7s);
}

TEST(Learner, KeepsTheLatestRunsOfAFamilyAndSparesItsCopies) {
  Learner learner;
  learner.learn({{"u", "a"}, "", 1s});
  const Learner copy = learner;
  for (int i = 2; i <= 3000; ++i) learner.learn({{"u", "a"}, "", Seconds{i}});
  const std::vector<EarlierRun> runs = learner.earlier_runs("u\na");
  ASSERT_EQ(runs.size(), Learner::runs_per_family);
  EXPECT_EQ(runs.front().seconds, 3000);
  EXPECT_EQ(runs.back().seconds, 3001 - Learner::runs_per_family);
  EXPECT_EQ(copy.earlier_runs("u\na").size(), 1);
}

TEST(Noise, HasMeanZeroAndVarianceOneAndInvertsItsSurvival) {
  for (const Noise noise : {Noise::normal, Noise::extreme_value}) {
    constexpr int steps = 4000;
    double mean = 0;
    double variance = 0;
    double mean_time = 0;
    for (int i = 0; i < steps; ++i) {
      const double share = (i + 0.5) / steps;
      const double z = quantile_at(noise, std::log(share));
      EXPECT_NEAR(std::exp(log_survival(noise, z).value), share, 1e-3);
      mean += z / steps;
      variance += z * z / steps;
      mean_time += std::exp(0.7 * z) / steps;
    }
    EXPECT_NEAR(mean, 0, 0.01);
    EXPECT_NEAR(variance, 1, 0.01);
    EXPECT_NEAR(std::log(mean_time), log_mean(noise, 0.7), 0.01);
  }
}

TEST(Regression, RecoversALevelThatTheFinishedRunsAloneUnderstate) {
  Random random(5);
  std::vector<Observation> observations;
  for (int i = 0; i < 400; ++i) {
    const double log_time = 2 + 0.8 * draw_normal(random);
    observations.push_back({{{0, 1}}, std::min(log_time, 2.2), log_time > 2.2});
  }
  const Design design{.columns = {{{0, 100}}}, .short_tail_chance = 0};
  const Regression fit(design, observations);
  EXPECT_NEAR(fit.centre().weights[0], 2, 0.1);
  EXPECT_NEAR(fit.centre().spread, 0.8, 0.1);
  std::erase_if(observations, [](const Observation& each) { return each.censored; });
  EXPECT_LT(Regression(design, observations).centre().weights[0], 1.6);
}

TEST(Regression, StaysFiniteOnAbsurdTimes) {
  Random random(6);
  for (int trial = 0; trial < 200; ++trial) {
    Design design{.columns = {{{0, 9}}}};
    design.add_column({{0, 1}, design.add_effect(0.3)});
    std::vector<Observation> observations(random.between(1, 30));
    const double scale = std::exp(-8 + 11 * random.unit());
    for (Observation& each : observations)
      each = {{{0, 1}, {1, 20 * random.unit()}}, scale * draw_normal(random), random.chance(0.5)};
    const Regression fit(design, observations);
    EXPECT_TRUE(
        std::isfinite(fit.log_mean_of({{0, 1}}) + fit.variance_of({{1, 1}}) + fit.draw(random).weights[0]))
        << trial;
  }
}

TEST(Learner, PredictsASweepFromItsFirstFewTasks) {
  for (const bench::NamedSweep& sweep : bench::sweep_kinds()) {
    const bench::RunTimeScore score = bench::score_sweep(sweep, 77);
    EXPECT_GT(score.accuracy, 0.9) << sweep.name;
    EXPECT_GT(score.within_cautious, 0.8) << sweep.name;
  }
}

}  // namespace
}  // namespace blomers::run_times
