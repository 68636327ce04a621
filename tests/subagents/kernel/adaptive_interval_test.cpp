#include "subagents/polling/adaptive_interval.hpp"

#include <gtest/gtest.h>

#include "bench/sampling/traces/traces.hpp"
#include "core/random.hpp"

namespace blomers::subagents {
namespace {

using Numbers = std::vector<double>;

Numbers intervals_after(AdaptiveInterval& interval, const Numbers& levels) {
  Numbers seconds;
  for (const double used : levels) seconds.push_back(interval.after({reports::Cpu{.used = used}}).count());
  return seconds;
}

TEST(AdaptiveInterval, ClimbsWhileSteadyAndDropsAtOnce) {
  AdaptiveInterval interval({});
  EXPECT_EQ(intervals_after(interval, Numbers(8, 0.1)), (Numbers{5, 10, 20, 30, 40, 60, 120, 120}));
  EXPECT_EQ(intervals_after(interval, {0.9, 0.9, 0.9, 0.1, 0.1}), (Numbers{5, 10, 20, 5, 10}));
  interval.hurry();
  EXPECT_EQ(intervals_after(interval, {0.1, 0.1}), (Numbers{5, 10}));
  EXPECT_EQ(interval.after({.status = reports::Status::failed}), Seconds{5});
}

TEST(AdaptiveInterval, TakesItsStepsAndSensitivityFromSettings) {
  AdaptiveInterval interval({.steps = {Seconds{1}, Seconds{2}}, .sensitivity = 0.5});
  EXPECT_EQ(intervals_after(interval, {0, 0.4, 0, 0.6}), (Numbers{1, 2, 2, 1}));
  AdaptiveInterval single({.steps = {Seconds{3}}});
  EXPECT_EQ(intervals_after(single, {0, 1, 0, 1, 0, 1, 0, 1}), Numbers(8, 3));
}

TEST(AdaptiveInterval, NoticesAMoveOfEachResource) {
  const auto memory = [](int free) { return reports::Memory{.total = Bytes{10}, .available = Bytes{free}}; };
  const auto speedless = [](double rate) {
    return reports::Network{{{.receive_rate = BytesPerSecond{rate}}}};
  };
  const auto disk = [](double busy) { return reports::Storage{.disks = {{.busy = busy}}}; };
  const std::vector<std::pair<reports::Values, reports::Values>> moves{
      {memory(9), memory(7)}, {speedless(0), speedless(5e7)}, {disk(0), disk(0.5)}};
  for (const auto& [before, after] : moves) {
    AdaptiveInterval interval({});
    interval.after({before});
    EXPECT_EQ(interval.after({before}), Seconds{10});
    EXPECT_EQ(interval.after({after}), Seconds{5});
  }
}

TEST(AdaptiveInterval, KeepsToItsBudgetHoweverWildTheLoad) {
  Random random(1);
  for (const auto& [swing, most_samples] : {std::pair{0.1, 300}, {0.5, 1000}, {1.0, 1000}}) {
    bench::Trace trace(4000);
    for (double& used : trace) used = swing * random.unit();
    EXPECT_LE(bench::replay(trace, bench::adaptive_policy()).samples, most_samples) << swing;
  }
}

TEST(AdaptiveInterval, SeesMostBurstsOnAQuarterOfTheSamples) {
  for (const bench::BurstShape& shape :
       {bench::BurstShape{}, {.clustered = true}, {.mean_gap = 12}, {.base = 0.3, .noise = 0.1}}) {
    bench::Replay sum;
    for (std::uint64_t seed = 100; seed < 110; ++seed) {
      const bench::Replay one = bench::replay(bench::generate_bursts(shape, seed), bench::adaptive_policy());
      EXPECT_LE(one.samples, 1000);
      sum.spells += one.spells;
      sum.seen += one.seen;
    }
    EXPECT_GE(sum.seen, 0.7 * sum.spells) << shape.mean_gap;
  }
}

TEST(AdaptiveInterval, SlowsDownOnceBurstsHaveStopped) {
  bench::Trace trace = bench::generate_bursts({}, 1, 1000);
  trace.resize(2000, 0.03);
  const bench::Policy policy = bench::adaptive_policy();
  bench::replay(trace, policy);
  EXPECT_EQ(policy(0.03), Seconds{120});
}

}  // namespace
}  // namespace blomers::subagents
