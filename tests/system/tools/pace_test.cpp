// Levels and durations are checked on a virtual clock, where no other work can disturb them.
#include <gtest/gtest.h>

#include <algorithm>

#include "core/error.hpp"
#include "simulation/load/resource_load.hpp"

namespace blomers::load {
namespace {

/// Consumes at most `rate` a second, and nothing during a stall.
class FakeFlow final : public ResourceLoad {
 public:
  FakeFlow(ManualClock& clock, double rate) : clock_(clock), rate_(rate) {}

  Kind kind() const override { return Kind::flow; }
  double step(double amount) override {
    if (clock_.monotonic() >= stall_at) clock_.advance(std::exchange(stall, Seconds{0}));
    const double piece = std::clamp(amount, rate_ / 1e5, rate_ / 1e3);
    clock_.advance(Seconds{piece / rate_});
    by_second.at(static_cast<std::size_t>(clock_.monotonic().time_since_epoch().count())) += piece;
    return piece;
  }

  Instant stall_at;
  Seconds stall{0};
  std::array<double, 11> by_second{};

 private:
  ManualClock& clock_;
  double rate_;
};

class FakeStock final : public ResourceLoad {
 public:
  Kind kind() const override { return Kind::stock; }
  double step(double amount) override { return held_ = std::min(amount, held_ + 1); }

 private:
  double held_ = 0;
};

class Pacing : public testing::Test {
 protected:
  /// For ten seconds, with sleeps that overshoot as real ones do.
  Levels run(ResourceLoad& resource, double level, Pattern pattern = Pattern::steady) {
    const Sleep sleep = [this](Seconds span) { clock.advance(span + Seconds{0.002}); };
    return pace(resource, level, {pattern_profile(pattern, Seconds{4}), clock.monotonic(), Seconds{10}},
                clock, sleep, {});
  }

  ManualClock clock;
};

TEST_F(Pacing, HoldsEachSecondAtTheLevelAndEndsOnTime) {
  FakeFlow flow(clock, 100);
  EXPECT_NEAR(run(flow, 60).reached, 60, 0.1);
  for (std::size_t second = 0; second < 10; ++second) EXPECT_NEAR(flow.by_second.at(second), 60, 2);
  EXPECT_NEAR(clock.monotonic().time_since_epoch().count(), 10, 0.01);
}

TEST_F(Pacing, FollowsAPattern) {
  FakeFlow flow(clock, 100);
  EXPECT_NEAR(run(flow, 50, Pattern::square).asked, 30, 0.5);
  for (std::size_t second = 0; second < 10; ++second)
    EXPECT_NEAR(flow.by_second.at(second), second % 4 < 2 ? 50 : 0, 2);
}

TEST_F(Pacing, MakesGoodAShortStallButNotALongOne) {
  for (const auto& [stall, reached] : {std::pair{0.3, 40.0}, std::pair{3.0, 30.0}}) {
    clock = ManualClock();
    FakeFlow flow(clock, 100);
    flow.stall_at = clock.monotonic() + Seconds{2};
    flow.stall = Seconds{stall};
    const Levels levels = run(flow, 40);
    EXPECT_NEAR(levels.asked, 40, 1e-6);
    EXPECT_NEAR(levels.reached, reached, 0.5);
  }
}

TEST_F(Pacing, SaysWhatASlowDeviceReached) {
  FakeFlow flow(clock, 100);
  EXPECT_NEAR(run(flow, 300).reached, 100, 1);
}

TEST_F(Pacing, FillsAndEmptiesAStock) {
  FakeStock stock;
  const Levels levels = run(stock, 100, Pattern::square);
  EXPECT_NEAR(levels.reached, 60, 1);
  EXPECT_EQ(levels.reached, levels.asked);
}

TEST(Profiles, HaveTheirShapes) {
  const auto at = [](std::string_view name, double time) {
    return pattern_profile(parse_pattern(name), Seconds{8})(Seconds{time});
  };
  EXPECT_EQ(at("Steady", 3), 1);
  EXPECT_EQ(at("ramp", 10), 0.25);
  EXPECT_EQ(at("triangle", 6), 0.5);
  EXPECT_NEAR(at("sine", 4), 1, 1e-9);
  EXPECT_THROW(parse_pattern("sin"), InputError);
}

TEST(Profiles, ATraceHoldsEachPointAndRepeats) {
  const Profile profile = trace_profile({{Seconds{0}, 0.1}, {Seconds{1}, 0.5}, {Seconds{3}, 0.9}});
  EXPECT_EQ(profile(Seconds{2.9}), 0.5);
  EXPECT_EQ(profile(Seconds{4.9}), 0.9);
  EXPECT_EQ(profile(Seconds{5.5}), 0.1);
}

}  // namespace
}  // namespace blomers::load
