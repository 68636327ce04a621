// Comparisons can be repeated, and their intervals mean what they say.
#include "simulation/comparison.hpp"

#include <gtest/gtest.h>

#include "core/error.hpp"
#include "simulation/presentation.hpp"
#include "simulation/scenario_options.hpp"
#include "simulation/workloads/distributions.hpp"

namespace blomers::simulation {
namespace {

TEST(Comparison, GivesTheSameFiguresOnAnyNumberOfThreads) {
  const ScenarioOptions setting{.tasks = 20,
                                .machines = 3,
                                .outside = OutsideLoad::office,
                                .ceiling = 0.8,
                                .failures = {std::chrono::hours{20}}};
  Comparison comparison{.scenario = [&](std::uint64_t seed) { return make_scenario(setting, seed); },
                        .strategies = parse_strategies("least-used,memetic"),
                        .planning = {.cycle = Seconds{1800}, .effort = 2},
                        .seeds = 2};
  const ManualClock clock;
  const std::vector<StrategyResult> alone = compare(comparison, clock);
  comparison.threads = 3;
  EXPECT_EQ(rows_of(compare(comparison, clock)), rows_of(alone));
  const Interval makespan = alone.back().figure(Measure::makespan);
  EXPECT_LT(makespan.low, makespan.high);
  EXPECT_EQ(alone.back().figure(Measure::unfinished).value, 0);
}

TEST(Interval, CoversTheTrueMeanAboutAsOftenAsItSays) {
  Random random(5);
  const std::vector<double> ones(20, 1);
  std::vector<double> draws(ones.size());
  int covered = 0;
  for (int round = 0; round < 200; ++round) {
    for (double& draw : draws) draw = 10 + normal(random, 3);
    const Interval mean = ratio_of_sums(draws, ones);
    covered += mean.low <= 10 && 10 <= mean.high ? 1 : 0;
  }
  EXPECT_NEAR(covered, 187, 10);
}

TEST(Interval, OfARatioIsPaired) {
  const Interval half = ratio_of_sums(std::array{1.0, 50.0, 700.0}, std::array{2.0, 100.0, 1400.0});
  EXPECT_EQ(half.low, 0.5);
  EXPECT_EQ(half.high, 0.5);
}

TEST(Strategy, IsReadAsItIsWritten) {
  for (const char* name : {"easy", "round-robin:blind", "memetic:present:exact:unsearched"})
    EXPECT_EQ(name_of(parse_strategy(name)), name);
  EXPECT_EQ(name_of(parse_strategy("EASY: Stated:forecast")), "easy:stated");
  for (const char* name : {"", ":", "esy", "easy:unsearched", "easy:presnt"})
    EXPECT_THROW(parse_strategies(name), InputError) << name;
}

}  // namespace
}  // namespace blomers::simulation
